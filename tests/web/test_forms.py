"""Forms keep what was typed, answer as it changes, and say what is wrong beside the field."""

import numpy as np
import polars as pl
from playwright.sync_api import expect

from tests.fixtures.browser import card, downloaded, press
from tests.service.streams import payments
from tests.service.support import LINEAR, customers, predict, upload


def test_errors_stand_once_beside_their_fields_and_back_keeps_the_form(visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/train?target=churn")
    budget, gap = page.get_by_label("Time budget"), page.get_by_label("Gap", exact=True)
    budget.fill("-3")
    press(page, "Train")
    expect(budget).to_have_accessible_error_message("Give a number above 0.")
    expect(budget).to_be_focused()

    budget.fill("7")
    page.get_by_text("Groups, time and validation").click()
    gap.fill("3")
    press(page, "Train")
    expect(gap).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_contain_text("“Gap” needs “Time”")

    gap.fill("")
    page.get_by_label("Choose the pipeline myself").check()
    page.get_by_label("Learner").select_option("linear")
    press(page, "Train")
    card(page, "Threshold")
    page.go_back()
    expect(budget).to_have_value("7")
    expect(page.get_by_label("Learner")).to_have_value("linear")

    page.go_forward()
    share = page.get_by_label("Rare share in use")
    share.fill("7")
    press(page, "Save rule")
    expect(share).to_have_accessible_error_message("Give a number below 1.")
    expect(page.get_by_role("alert")).to_have_count(1)


def test_a_forecasters_row_looks_up_its_lags_and_follows_edits(server, visit, train):
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"step": range(300), "height": rng.normal(size=300).cumsum().round(2) + 50})
    forecasting = {"target": "height", "time": "step", "lags": 2, "ignore": []}
    model = train(dataset_id=upload(server, rows), pipeline=LINEAR, **forecasting)
    page = visit(f"#/models/{model['id']}/use")
    expect(card(page, "Answer")).to_contain_text("height_lag_1")

    for step in (100, 300):
        page.get_by_label("step", exact=True).fill(str(step))
        (value,) = predict(server, model["id"], [{"step": step}])["values"]
        expect(card(page, "Answer").locator("dd").first).to_have_text(f"{value:.3g}")


def test_an_upload_shows_its_progress_and_a_download_suits_excel(visit):
    page = visit()
    network = page.context.new_cdp_session(page)
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000}
    network.send("Network.emulateNetworkConditions", slow)
    table = pl.DataFrame({"año": np.arange(12_000) + 0.5}).write_csv().encode()
    page.locator("progress").first.evaluate("""bar => {
        window.shares = [];
        new MutationObserver(() => shares.push(bar.position)).observe(bar, { attributes: true });
    }""")

    page.get_by_label("Drop a file here").set_input_files(
        {"name": "años.csv", "mimeType": "text/csv", "buffer": table}
    )

    card(page, "Columns")
    assert any(0 < share < 1 for share in page.evaluate("shares"))
    saved = downloaded(page, "Download CSV")
    assert saved.suggested_filename == "años.csv"
    assert saved.path().read_bytes() == b"\xef\xbb\xbf" + table


def test_a_file_that_cannot_be_scored_is_not_kept(server, visit, train):
    page = visit(f"#/models/{train()['id']}/use")
    table = customers(20).select("months").write_csv().encode()

    page.get_by_label("Drop a file to score").set_input_files(
        {"name": "partial.csv", "mimeType": "text/csv", "buffer": table}
    )

    expect(page.get_by_role("alert")).to_contain_text("'calls'")
    names = [each["name"] for each in server.http.get("/v1/datasets").json()["items"]]
    assert "partial.csv" not in names


def test_a_scored_files_codes_stay_the_categories_that_they_were(server, visit, train):
    rows = customers(400).select("churn", code=pl.col("churn").replace({"yes": "1e3", "no": "A"}))
    page = visit(f"#/models/{train(dataset_id=upload(server, rows), ignore=[])['id']}/use")

    page.get_by_label("Drop a file to score").set_input_files(
        {"name": "codes.csv", "mimeType": "text/csv", "buffer": b"code\n1e3\n1e3\n"}
    )

    assert pl.read_csv(downloaded(page, "Download scores").path())["label"].to_list() == [
        "yes",
        "yes",
    ]


def test_a_dataset_starts_a_stream(server, visit):
    rows = payments()
    page = visit(f"#/datasets/{upload(server, rows, name='a till.csv')}/stream?target=fraud")

    page.get_by_label("Id column").select_option("ref")
    press(page, "Start the stream")

    card(page, "Volume")
    stream = server.http.get("/v1/streams/a-till").json()
    assert (stream["id_column"], stream["n_events"]) == ("ref", len(rows))
