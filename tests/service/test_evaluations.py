import subprocess
from html.parser import HTMLParser

import polars as pl
import pytest
from sklearn.metrics import average_precision_score

from tests.fixtures.server import PATH, environment
from tests.service.support import TREE, assert_problem, customers, predict, upload
from tests.service.test_documents import blocks

MARKUP = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def test_rows():
    return customers(800, seed=5).with_columns(
        branch=pl.when(pl.col("months") > 30).then(pl.lit(MARKUP)).otherwise(pl.lit("town"))
    )


@pytest.fixture(scope="module")
def evaluation(server, train, test_rows):
    train(name="judged", pipeline=TREE)
    train(name="judged")
    dataset_id = upload(server, test_rows)
    return server.run(
        "evaluations", dataset_id=dataset_id, models=["judged:1", "judged"], by=["branch"]
    )


def test_an_evaluation_holds_the_figures_of_what_predict_answers(server, evaluation, test_rows):
    def oracle(version, rows):
        answers = predict(server, f"judged:{version}", rows.drop("churn").to_dicts())
        return average_precision_score(rows["churn"] == "yes", answers["probabilities"]["yes"])

    town = test_rows.filter(branch="town")
    _, second = evaluation["models"]
    segment = second["segments"][1]

    assert second["model"] == "judged:2"
    assert (segment["column"], segment["value"], segment["n_rows"]) == ("branch", "town", len(town))
    assert segment["metrics"]["average_precision"]["value"] == pytest.approx(oracle(2, town))
    gap = evaluation["differences"][0]["metrics"]["average_precision"]["value"]
    assert gap == pytest.approx(oracle(2, test_rows) - oracle(1, test_rows))
    listed = server.http.get("/v1/models/judged/evaluations").json()["items"]
    assert [each["id"] for each in listed] == [evaluation["id"]]


def test_a_request_that_cannot_work_is_refused_at_once(server, dataset_id, model, regression_model):
    def post(**body):
        return server.http.post("/v1/evaluations", json={"dataset_id": dataset_id, **body})

    assert_problem(post(models=["shared", "spend"]), 422, "must predict the same thing")
    assert_problem(post(models=["shared"], by=["plans"]), 422, "Did you mean 'plan'")
    assert_problem(post(models=["shared", model["id"]]), 422, "twice")
    assert_problem(post(models=["absent"]), 404)


class Outline(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sections, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "section":
            self.sections.append(dict(attributes)["aria-label"])

    def handle_data(self, data):
        self.texts.append(data)


def test_the_document_tells_the_whole_story_and_users_text_stays_text(server, evaluation, model):
    server.http.put("/v1/models/judged/decision", json={"rule": "threshold", "value": 0.123})

    document = Outline(server.http.get("/v1/models/judged/document").text)

    assert set(document.sections) >= {
        *("Data", "How rows were held out", "Metrics", "Calibration", "Test results of judged:2"),
        *("judged:2 by branch", "Importance", "Constraints", "Lineage", "Audit log"),
    }
    assert MARKUP in document.texts
    assert not document.tags & {"script", "link", "img"}
    assert f"{evaluation['models'][1]['metrics']['roc_auc']['value']:.3f}" in document.texts
    assert "0.123" in document.texts
    foreign = server.http.get("/v1/models/shared/document", params={"evaluation": evaluation["id"]})
    assert_problem(foreign, 422, "did not judge")


def test_a_numeric_model_is_evaluated_and_documented(server, regression_model, evaluation):
    found = server.run(
        "evaluations", dataset_id=evaluation["source_id"], models="spend", by="months"
    )

    document = Outline(server.http.get("/v1/models/spend/document").text)

    assert sum(segment["n_rows"] for segment in found["models"][0]["segments"]) == 800
    assert f"{found['models'][0]['model']} by months" in document.sections


def test_the_credit_guides_commands_run(server, tmp_path):
    done = subprocess.run(
        ["sh", "-ec", blocks("tutorials/credit-model.md", "sh", server.url)],
        cwd=tmp_path,
        env=environment() | {"PATH": PATH},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert pl.read_csv(tmp_path / "declined.csv")["reason_1"].null_count() == 0
    document = Outline((tmp_path / "credit.html").read_text())
    assert "credit:2 by region" in document.sections
    assert {"Money saved", "A higher 'income' never raises the score."} <= set(document.texts)
