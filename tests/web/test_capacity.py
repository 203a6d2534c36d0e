import polars as pl
from playwright.sync_api import expect

from tests.service.support import LINEAR, customers, predict
from tests.web.test_models import card, downloaded


def test_the_top_rows_of_a_file_come_with_reasons(server, visit, train, tmp_path):
    model, rows = train(pipeline=LINEAR), customers(60, seed=1).drop("churn", "spend")
    rows.write_csv(tmp_path / "new.csv")
    page = visit(f"#/models/{model['id']}/use")

    page.get_by_text("Reasons and top rows").click()
    page.get_by_label("Reasons for each flagged row").fill("2")
    page.get_by_label("Only the top").fill("1")
    page.get_by_label("Top of each").fill("plan")
    page.get_by_label("Drop a file to score").set_input_files(tmp_path / "new.csv")
    found = pl.read_csv(downloaded(page, "Download scores").path())

    risks = pl.Series(predict(server, model["id"], rows.to_dicts())["probabilities"]["yes"])
    best = (
        rows.with_columns(risk=risks).with_row_index("row", 1).sort("risk").group_by("plan").last()
    )
    assert set(found["row"]) == set(best["row"])
    expect(card(page, "First rows")).to_contain_text("reason_2_contribution")
    expect(page.get_by_text("3 returned")).to_be_visible()


def test_the_train_form_sends_monotone_constraints(visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/train?target=churn")

    page.get_by_text("Monotone constraints").click()
    page.get_by_role("combobox", name="months", exact=True).select_option(label="never raises it")
    page.get_by_label("Time budget").fill("1")
    with page.expect_request(lambda sent: sent.method == "POST" and "/models" in sent.url) as sent:
        page.get_by_role("button", name="Train", exact=True).click()

    assert sent.value.post_data_json["monotone"] == {"months": -1}
    assert sent.value.response().ok


def test_a_model_shows_its_constraints(visit, train):
    model = train(pipeline=LINEAR, monotone={"calls": 1})

    page = visit(f"#/models/{model['id']}/explanation")

    expect(card(page, "Monotone constraints")).to_contain_text("never lowers the risk")
