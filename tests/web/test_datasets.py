"""From a file to its profile, resampling, comparison, outliers and model."""

import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import card, follow, press
from tests.service.support import ENDLESS, customers, upload


def shown_resource(server, page):
    """What the API holds at the page's address."""
    return server.http.get("/v1" + re.search(r"#(/\w+/\w+)", page.url)[1]).json()


def drop(page, name, text):
    files = page.evaluate_handle(
        "([name, text]) => { const d = new DataTransfer(); d.items.add(new File([text], name));"
        " return d; }",
        [name, text],
    )
    page.get_by_text("Drop a file here").dispatch_event("drop", {"dataTransfer": files})


def test_dropped_file_is_retyped_and_trained_as_chosen(server, visit):
    page = visit()
    drop(page, "dropped.csv", customers(300).write_csv())
    page.get_by_label("Type of calls").select_option("category")
    page.get_by_label("Target", exact=True).select_option("churn")
    expect(page.get_by_label("Class of interest")).to_have_value(re.compile("^yes"))
    page.get_by_label("Use spend").uncheck()
    follow(page, "Train")
    page.get_by_label("Choose the pipeline myself").check()
    page.get_by_label("Learner").select_option("decision_tree")
    page.get_by_text("Parameters").click()
    page.get_by_label("max_depth").fill("2")
    page.get_by_label("max_leaves").fill("null")
    press(page, "Train")
    card(page, "Threshold")

    model = shown_resource(server, page)
    columns = server.http.get(f"/v1/models/{model['id']}/columns").json()["columns"]
    assert model["pipeline"]["members"][0]["learner"] == {
        "name": "decision_tree",
        "params": {"max_depth": 2, "max_leaves": None},
    }
    assert {c["name"]: c["type"] for c in columns} == {
        "months": "integer",
        "calls": "category",
        "usage": "number",
        "plan": "category",
    }

    page.go_back()
    expect(card(page, "Models of this dataset")).to_contain_text("dropped:1")


def test_file_is_read_again_with_other_options(server, visit):
    page = visit()
    drop(page, "years.csv", "2023,2024\n5,7\n6,8\n")
    page.get_by_text("Read the file another way").click()
    first_id = shown_resource(server, page)["id"]
    page.get_by_label("First row is a header").select_option("yes")
    press(page, "Read it again")
    expect(page).not_to_have_url(re.compile(first_id))

    assert [c["name"] for c in shown_resource(server, page)["columns"]] == ["2023", "2024"]
    assert server.http.get(f"/v1/datasets/{first_id}").status_code == 404


def test_types_target_and_ticks_stay_with_the_dataset(server, visit):
    address = f"#/datasets/{upload(server, customers(100))}"
    page = visit(address)
    page.get_by_label("Type of months").select_option("category")
    page.get_by_label("Type of plan").select_option("number")
    expect(card(page, "Columns")).to_contain_text("is not a number")
    page.get_by_label("Use spend").uncheck()
    for passed in ("spend", "churn"):
        page.get_by_label("Target", exact=True).select_option(passed)
        expect(page.get_by_label(f"Use {passed}")).to_have_count(0)

    page = visit(address)
    expect(page.get_by_label("Use churn")).to_have_count(0)
    expect(page.get_by_label("Type of months")).to_have_value("category")
    expect(page.get_by_label("Type of plan")).to_have_value("category")
    expect(page.get_by_label("Use spend")).not_to_be_checked()
    expect(page.get_by_label("Use calls")).to_be_checked()
    assert shown_resource(server, page)["choice"]["target"] == "churn"


def test_profile_of_a_sample_is_drawn_in_full(server, visit):
    page = visit()
    page.get_by_role("button", name="Machines").click()
    press(page, "Profile the table")
    picture = card(page, "Where the rare rows lie")

    profile = shown_resource(server, page)
    points = profile["projection"]["points"]
    assert picture.locator(".dot").count() == len(points)
    for label in profile["rare_classes"]:
        page.get_by_label("Class to colour").select_option(label)
        safe = [p for p in points if (p["label"], p["type"]) == (label, "safe")]
        expect(picture.locator(".dot.safe")).to_have_count(len(safe))
        expect(card(page, "Class balance")).to_contain_text(f"{label}{profile['classes'][label]} ")
    assert card(page, "Complexity").locator(".bars li").count() == len(profile["complexity"])

    page.get_by_role("link", name="Train this").first.click()
    expect(page.get_by_label("Learner")).to_have_value(
        profile["recommendations"][0]["learner"]["name"]
    )
    follow(page, "Profile")
    expect(page).to_have_url(re.compile(profile["id"]))


def test_every_method_has_a_form_with_its_parameters(server, visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/train?target=churn")
    page.get_by_label("Choose the pipeline myself").check()

    for method in server.http.get("/v1/methods?task=classification").json()["items"]:
        choice = page.get_by_label(method["kind"].title(), exact=True)
        choice.select_option(method["name"])
        labels = choice.locator("../..").locator(".fields label").all_text_contents()
        assert labels == list(method["params"]["properties"])


def test_resampling_shows_before_and_after(server, visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/resample?target=churn")
    page.get_by_label("Resampler", exact=True).select_option("tomek")
    page.get_by_text("Parameters").click()
    page.get_by_label("oversampler").select_option("smote")
    press(page, "Resample")
    before = card(page, "Before")

    resampling = shown_resource(server, page)
    after = page.get_by_role("region", name="After tomek")
    made = [p for p in resampling["projection"]["after"]["points"] if p["origin"] == "synthetic"]
    assert before.locator(".dot.new").count() == 0
    assert after.locator(".dot.new").count() == len(made) > 0
    kept = [
        picture.locator(".dot.rare-class").evaluate_all(
            "(dots) => dots.map((dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value].join())"
        )
        for picture in (before, after)
    ]
    assert set() < set(kept[1]) <= set(kept[0])
    expect(after).to_contain_text(f"{sum(resampling['after'].values()):,} rows")


def test_resampled_values_are_drawn_on_one_scale(server, visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/resample?target=spend")
    page.get_by_label("Resampler", exact=True).select_option("random_under")
    press(page, "Resample")
    card(page, "Before")

    bins = shown_resource(server, page)["histogram"]
    heights = page.locator("rect.bar").evaluate_all("(bars) => bars.map((b) => b.getBBox().height)")
    counts = np.array(bins["before"] + bins["after"])
    assert np.array(heights) / max(heights) == pytest.approx(counts / counts.max(), abs=0.002)


def test_comparison_and_outliers_show_what_the_server_found(server, visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/compare?target=churn&ignore=spend")
    for at, learner in enumerate(["linear", "decision_tree"]):
        page.get_by_label("Learner").nth(at).select_option(learner)
    page.get_by_label("Repeats and folds").fill("1x3")
    press(page, "Compare")
    verdict = card(page, "Verdict")

    said = shown_resource(server, page)["verdict"]
    expect(verdict).to_contain_text(said.replace("average_precision", "“Average precision”"))
    expect(page.get_by_label("Repeats and folds")).to_have_value("1x3")

    follow(page, "Outliers")
    press(page, "Find outliers")
    first = card(page, "Most unusual rows").locator("tbody tr").first

    outliers = shown_resource(server, page)
    expect(first).to_contain_text(outliers["rows"][0]["conditions"][0]["text"])
    assert outliers["request"]["ignore"] == ["spend"]


def test_search_shows_its_leaderboard_while_it_runs(server, visit, dataset_id):
    page = visit(f"#/datasets/{dataset_id}/train?target=churn&ignore=spend")
    page.get_by_text("Groups, time and validation").click()
    page.get_by_label("Folds").fill("20")  # So that no machine finishes before the page looks.
    press(page, "Train")

    board = page.get_by_role("region", name="Leaderboard").filter(has_text="so far")
    expect(board).to_contain_text("Average precision")
    for job in server.http.get("/v1/jobs?status=running").json()["items"]:
        server.http.post(f"/v1/jobs/{job['id']}/cancel")


def test_running_job_is_listed_and_can_be_cancelled(server, visit, dataset_id):
    body = {"dataset_id": dataset_id, "target": "churn", **ENDLESS}
    job = server.http.post("/v1/models", json=body).json()
    page = visit()

    card(page, "In progress").locator(f"a[href$='{job['id']}']").click()
    press(page, "Cancel")

    expect(page.get_by_text("Cancelled. Nothing was stored.")).to_be_visible()
    assert shown_resource(server, page)["status"] == "cancelled"


def test_refusals_show_the_servers_message(server, visit, dataset_id):
    page = visit()
    drop(page, "empty.csv", "")
    refusal = server.http.post("/v1/datasets", files={"file": ("empty.csv", b"")}).json()
    expect(page.get_by_role("alert")).to_have_text(refusal["detail"])

    page.goto(f"{server.url}/#/datasets/{dataset_id}/train?target=churn")
    page.get_by_label("Name", exact=True).fill("two words")
    press(page, "Train")
    expect(page.get_by_label("Name", exact=True)).to_have_accessible_error_message(
        re.compile("^A name has up to 100 letters")
    )

    page.goto(f"{server.url}/#/models/absent")
    refusal = server.http.get("/v1/models/absent").json()
    expect(page.get_by_role("alert")).to_have_text(refusal["detail"])


def test_wide_table_is_paged_and_searchable(server, visit):
    wide = pl.DataFrame(np.random.default_rng(0).normal(size=(30, 500)))
    page = visit(f"#/datasets/{upload(server, wide)}")

    expect(card(page, "Columns")).to_contain_text("1–15 of 500")  # noqa: RUF001
    page.get_by_label("Search").fill("column_499")
    expect(card(page, "Columns").locator("tbody tr")).to_have_count(1)
    expect(page.get_by_label("Type of column_499")).to_be_visible()
