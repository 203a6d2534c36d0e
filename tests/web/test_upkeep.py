"""A model after its launch: versions, aliases, imports, drift and true labels."""

import lightgbm
import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from sklearn.metrics import recall_score

from counterpoise.scoring import wrap_lightgbm
from tests.fixtures.browser import card, follow, press
from tests.service.support import LINEAR, customers, predict, upload


def test_alias_is_promoted_rolled_back_and_removed(server, visit, train):
    first, second = train(name="promoted"), train(name="promoted")
    page = visit()
    page.on("dialog", lambda dialog: dialog.accept())

    def served_once_shown(version):
        expect(card(page, "Aliases").get_by_role("link")).to_have_text(f"version {version}")
        return server.http.get("/v1/models/promoted:production").json()["id"]

    for model in (first, second):
        page.goto(f"{server.url}/#/models/{model['id']}/versions")
        press(page, f"Point it at version {model['version']}")
        assert served_once_shown(model["version"]) == model["id"]
    press(page, "Roll back")
    assert served_once_shown(1) == first["id"]

    expect(card(page, "Audit log")).to_contain_text("rolled back to version 1, leaving 2")
    press(page, "Remove")
    expect(card(page, "Aliases").get_by_role("link")).to_have_count(0)
    assert server.http.get("/v1/models/promoted:production").status_code == 404


def test_dropped_rows_show_drift_and_live_recall(server, visit, train, tmp_path):
    model, rows = train(pipeline=LINEAR), customers(500, seed=2)
    rows.write_csv(tmp_path / "same.csv")
    rows.with_columns(pl.col("months") + 40).write_csv(tmp_path / "older.csv")
    page = visit(f"#/models/{model['id']}/monitoring")

    page.get_by_label("Drop new rows").set_input_files(tmp_path / "same.csv")
    expect(card(page, "Drift")).to_contain_text("Nothing has drifted")
    page.get_by_label("Drop new rows").set_input_files(tmp_path / "older.csv")
    expect(card(page, "Drift").locator("li:has(.rare-class)")).to_contain_text("months")

    page.get_by_label("Drop labelled rows").set_input_files(tmp_path / "same.csv")
    shown = card(page, "Live results").get_by_role("row", name="Recall").locator("td").nth(2)
    labels = predict(server, model["id"], rows.to_dicts())["labels"]
    expect(shown).to_contain_text(f"{recall_score(rows['churn'], labels, pos_label='yes'):.3f}")

    press(page, "Recalibrate as a new version")
    expect(page.get_by_role("heading", level=1)).to_contain_text(f":{model['version'] + 1}")


def test_bare_model_is_imported_and_answers_a_row(visit, tmp_path):
    x = np.arange(100.0)[:, None]
    fitted = lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(x, x[:, 0]), 3)
    (tmp_path / "bare.model").write_bytes(wrap_lightgbm(fitted, columns=["size"]).to_bytes())
    page = visit()

    page.get_by_text("Import a model").click()
    page.get_by_label("Drop a model").set_input_files(tmp_path / "bare.model")
    follow(page, "Use it")
    page.get_by_label("size").fill("80")
    press(page, "Predict")

    shown = float(card(page, "Answer").locator("dd").inner_text())
    assert shown == pytest.approx(fitted.predict([[80.0]])[0], rel=0.006)


def test_costs_are_one_pair_that_is_kept_and_a_rule_shows_its_effect_first(server, visit, train):
    model = train(name="priced", pipeline=LINEAR)
    page, url = visit(f"#/models/{model['id']}"), f"/v1/models/{model['id']}/decision"
    page.get_by_label("A miss costs").fill("9")
    page.reload()
    rules = card(page, "Or let a rule choose")

    page.get_by_label("Rule", exact=True).select_option(label="The least cost")
    expect(rules.get_by_role("row", name="Threshold").locator("td").last).to_have_text("0.1")
    assert server.http.get(url).json()["rule"] == "f_beta"
    page.get_by_label("A miss costs").fill("-5")
    expect(rules.get_by_role("alert")).to_contain_text("0 or more")
    page.get_by_label("A miss costs").fill("9")
    expect(rules.get_by_role("alert")).to_have_count(0)
    press(page, "Save rule")

    expect(card(page, "Threshold")).to_contain_text("the least expected cost")
    assert server.http.get(url).json()["false_negative"] == 9


def test_labels_keep_their_id_column_and_a_refit_shows_its_aim(server, visit, train, tmp_path):
    model = train(name="aimed", pipeline=LINEAR, decision={"rule": "alert_rate", "value": 0.3})
    customers(500, seed=2).with_row_index("customer").write_csv(tmp_path / "march.csv")
    page = visit(f"#/models/{model['id']}/monitoring")

    page.get_by_label("Id column").fill("customer")
    page.get_by_label("Drop labelled rows").set_input_files(tmp_path / "march.csv")

    expect(card(page, "Added labels")).to_contain_text("march.csv")
    expect(page.get_by_label("Id column")).to_have_value("customer")
    expect(page.get_by_label("Share, 0 to 1")).to_have_value("0.3")
    expect(card(page, "Refit")).to_contain_text("If saved")
    assert server.http.get(f"/v1/models/{model['id']}/decisions").json()["total"] == 1


def test_another_systems_scores_become_a_model(server, visit):
    dataset_id = upload(server, customers(800).select("spend", "plan", "churn"), name="vendor.csv")
    page = visit(f"#/datasets/{dataset_id}/train?target=churn")

    page.get_by_text("Another system's scores").click()
    page.get_by_label("Score", exact=True).select_option("spend")
    press(page, "Train")

    follow(page, "Evaluation")
    expect(card(page, "Findings")).to_contain_text("the higher the score, the likelier 'yes'")
