"""A model's page agrees with the server, and with scikit-learn on the held-out rows."""

import json
import re
import subprocess

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix

from counterpoise.scoring import Model
from counterpoise.scoring.distribution import values_of
from tests.fixtures.browser import card, downloaded, follow, press
from tests.service.support import LINEAR, customers, predict, upload


def stored(server, model):
    return Model.from_bytes(server.http.get(f"/v1/models/{model['id']}/export").content)


def shown_counts(page):
    names = ("passes", "alarms", "misses", "hits")
    return [int(page.inner_text(f"[data-count={name}] strong").replace(",", "")) for name in names]


def true_counts(model):
    held_out, positive = model.held_out, model.positive
    is_flagged = held_out.predictions[:, positive] >= model.policy.threshold
    return confusion_matrix(held_out.y == positive, is_flagged).ravel().tolist()


def marked(page, title):
    """Where a plot's marker is, as shares of its two axes."""
    return (
        card(page, title)
        .locator("svg")
        .evaluate("""(plot) => {
      const box = plot.querySelector(".axis").getBBox(), { cx, cy } = plot.querySelector(".marker");
      return [(cx.baseVal.value - box.x) / box.width, 1 - (cy.baseVal.value - box.y) / box.height];
    }""")
    )


def save_threshold(page):
    press(page, "Save threshold")
    expect(card(page, "Threshold")).to_contain_text("a fixed threshold")


def test_slider_counts_are_those_of_the_threshold_that_it_saves(server, visit, train):
    model = train(pipeline=LINEAR)
    page = visit(f"#/models/{model['id']}")
    at_first = shown_counts(page)
    assert at_first == true_counts(stored(server, model))

    with page.expect_response("**/v1/charts/cost"):
        page.get_by_label("A miss costs").fill("7")
    requests = []
    page.on("request", lambda request: "/v1/" in request.url and requests.append(request))
    page.get_by_role("slider").press("PageDown")
    _, alarms, misses, _ = moved = shown_counts(page)
    assert moved != at_first
    assert page.get_by_label("Total cost").inner_text() == f"{alarms + 7 * misses:,}"
    assert requests == []
    assert marked(page, "Precision and recall") == pytest.approx(
        [moved[3] / (misses + moved[3]), moved[3] / (alarms + moved[3])], abs=0.001
    )

    save_threshold(page)
    assert moved == shown_counts(page) == true_counts(stored(server, model))
    recall = server.http.get(f"/v1/models/{model['id']}").json()["metrics"]["recall"]["value"]
    assert recall == pytest.approx(moved[3] / (moved[2] + moved[3]))

    page.get_by_label("Probability, 0 to 1").fill("1")
    press(page, "Save rule")
    expect(page.locator("[data-count=hits] strong")).to_have_text("0")
    assert shown_counts(page) == true_counts(stored(server, model))

    page.get_by_text("Earlier decisions").click()
    page.get_by_role("row", name="the best F1").get_by_role("button", name="Restore").click()
    expect(card(page, "Threshold")).to_contain_text("the best F1")
    assert shown_counts(page) == at_first

    press(page, "Lowest")
    _, alarms, misses, _ = shown_counts(page)
    curve = server.http.get(f"/v1/models/{model['id']}/curve").json()
    costs = np.array(curve["false_positives"]) + 7 * np.array(curve["false_negatives"])
    assert alarms + 7 * misses == costs.min()


def test_calibration_bands_add_up_to_the_held_out_rows(server, visit, train):
    model = train(pipeline=LINEAR)
    held_out = stored(server, model).held_out
    page = visit(f"#/models/{model['id']}")

    hints = card(page, "Calibration").locator(".dot title").all_text_contents()

    order, start = np.argsort(held_out.predictions[:, 1]), 0
    for hint in hints:
        n_rows, predicted, observed = map(float, re.findall(r"[\d.]+", hint.replace(",", "")))
        band, start = order[start : start + int(n_rows)], start + int(n_rows)
        assert predicted == pytest.approx(100 * held_out.predictions[band, 1].mean(), abs=0.06)
        assert observed == pytest.approx(100 * held_out.y[band].mean(), abs=0.06)
    assert start == len(order)


def test_saving_a_threshold_keeps_the_prevalence(server, visit, train):
    model = train(decision={"rule": "f_beta", "prevalence": 0.01})
    page = visit(f"#/models/{model['id']}")
    page.get_by_role("slider").press("Home")
    save_threshold(page)

    assert server.http.get(f"/v1/models/{model['id']}/decision").json()["prevalence"] == 0.01


def test_multiclass_model_offers_one_class_against_the_rest(server, visit, train):
    model = train(target="plan", ignore=[])
    page = visit(f"#/models/{model['id']}")
    expect(card(page, "Threshold")).to_contain_text("the best F1 over all classes")

    save_threshold(page)

    _, _, misses, hits = shown_counts(page)
    assert shown_counts(page) == true_counts(stored(server, model))
    follow(page, "Evaluation")
    cells = card(page, "Classes").get_by_role("row", name=model["positive"]).locator("td")
    expect(cells.nth(1)).to_have_text(f"{hits + misses:,}")
    expect(cells.nth(3)).to_have_text(re.compile(f"^{hits / (hits + misses):.3f}"))


def test_regression_model_alerts_on_a_level_and_gives_an_interval(server, visit, train):
    model = train(target="spend", ignore=["churn"])
    page = visit(f"#/models/{model['id']}")
    page.get_by_label("Level").fill("2")
    press(page, "Save rule")
    expect(page.get_by_role("rowheader", name="≥ 2", exact=True)).to_be_visible()
    assert sum(shown_counts(page)[2:]) == (customers(1500)["spend"] >= 2).sum()

    hints = card(page, "Predicted against actual").locator(".dot.rare-class").all_text_contents()
    held_out = stored(server, model).held_out
    is_past = held_out.y >= 2
    pairs = np.column_stack([values_of(held_out.predictions), held_out.y])[is_past]
    drawn = np.array([re.findall(r"-?[\d.]+", hint) for hint in hints], dtype=float)
    assert np.sort(drawn, axis=0) == pytest.approx(np.sort(pairs, axis=0), rel=0.001)

    follow(page, "Use it")
    answer = predict(
        server, model["id"], customers(1500).filter(pl.col("spend") >= 2).head(1).to_dicts()
    )
    expect(card(page, "Answer")).to_contain_text("Chance of ≥ 2")
    figures = card(page, "Answer").locator("dd").all_text_contents()
    assert [float(figure) for figure in [figures[0], *figures[1].split(" to ")]] == pytest.approx(
        [answer[name][0] for name in ("values", "low", "high")], rel=0.006
    )


def test_way_back_to_the_dataset_keeps_columns_left_out(visit, train):
    page = visit(f"#/models/{train()['id']}")
    follow(page, "its dataset")

    expect(page.get_by_label("Use spend")).not_to_be_checked()
    expect(page.get_by_label("Use calls")).to_be_checked()


def test_figures_of_any_size_stay_short_and_true(visit):
    shown = visit().evaluate("""async () => {
      const { number, percent, probability } = await import(
        document.querySelector("link[href$='format.js']").href);
      return [...[3.2502e14, 1454287.9, 0.0123456, 2.5e-9, -0].map(number),
        percent(0.99999), probability(0.99996)];
    }""")

    assert shown == ["3.25e14", "1,454,288", "0.0123", "2.5e-9", "0", ">99.9%", "0.99996"]


def test_scored_file_has_the_servers_answers(server, visit, train, tmp_path):
    model, rows = train(), customers(60, seed=1).drop("churn", "spend")
    rows.write_csv(tmp_path / "new.csv")
    page = visit(f"#/models/{model['id']}/use")

    page.get_by_label("Drop a file to score").set_input_files(tmp_path / "new.csv")
    scores = pl.read_csv(downloaded(page, "Download scores").path())

    expected = predict(server, model["id"], rows.to_dicts())
    assert scores["months"].equals(rows["months"])
    assert scores["label"].to_list() == expected["labels"]
    assert scores["probability_yes"].to_list() == pytest.approx(expected["probabilities"]["yes"])


MARKUP = "<i id=stray>a</i>"
SHELL = 'it\'s $(echo b) `echo c` \\ "d" !'


@pytest.fixture(scope="module")
def odd_model(server, train):
    """Every name and label looks like markup or shell."""
    table = customers(300).select(
        pl.col("calls").alias(MARKUP),
        pl.col("months").alias("__proto__"),
        (pl.col("plan") + SHELL).alias(SHELL),
        pl.col("churn").replace({"yes": f"</title></style>{MARKUP}"}),
    )
    dataset_id = upload(server, table, name=MARKUP, types=json.dumps({SHELL: "category"}))
    first_rare = table.filter(pl.col("churn") != "no").drop("churn").row(0, named=True)
    return train(dataset_id=dataset_id, name="odd", ignore=[]), first_rare


def test_users_text_stays_text_on_the_page_and_in_the_report(server, visit, odd_model, tmp_path):
    model, _ = odd_model
    page = visit()
    shown = {
        "": "Datasets",
        f"#/datasets/{model['dataset_id']}?target=churn": "Columns",
        f"#/models/{model['id']}": "Threshold",
        f"#/models/{model['id']}/explanation": "Rules",
        f"#/models/{model['id']}/use": "Answer",
        f"#/models/{model['id']}/versions": "Lineage",
    }
    for address, title in shown.items():
        page.goto(f"{server.url}/{address}")
        expect(card(page, title)).to_contain_text(MARKUP)
        assert page.locator("#stray").count() == 0

    downloaded(page, "Download report").save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())

    expect(card(page, "Importance")).to_contain_text(MARKUP)
    assert page.locator("#stray, script, link, img, button, input").count() == 0
    cells = card(page, "Decision").get_by_role("table").last.get_by_role("cell").all_inner_texts()
    counts = [int(cells[at].replace(",", "")) for at in (5, 4, 2, 1)]
    assert counts == true_counts(stored(server, model))
    assert page.locator("svg.plot").count() == 3
    expect(card(page, "Metrics")).to_have_css("border-radius", "12px")


def test_copied_curl_line_sends_the_row_as_shown(server, visit, odd_model):
    model, row = odd_model
    page = visit(f"#/models/{model['id']}/use", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label(MARKUP).fill("9")
    press(page, "Copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    line = page.evaluate("navigator.clipboard.readText()")

    sent = subprocess.check_output(["sh", "-c", f'curl() {{ printf %s "$3"; }}; {line}'])
    answered = subprocess.check_output(["sh", "-c", line], stderr=subprocess.DEVNULL)

    assert json.loads(sent) == {"rows": [row | {MARKUP: 9}]}
    assert json.loads(answered) == predict(server, model["id"], [row | {MARKUP: 9}])
