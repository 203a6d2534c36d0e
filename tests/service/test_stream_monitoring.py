"""Live figures, gauges, refits and retraining, from what a stream recorded."""

import subprocess
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sklearn.metrics import average_precision_score, precision_score, recall_score

from counterpoise_service.client import Client
from tests.fixtures.server import PATH, environment
from tests.service.streams import Log, codes, ok, payments
from tests.service.support import LINEAR, assert_problem, customers, predict, upload
from tests.service.test_documents import blocks

N_LIVE, N_WAITING = 480, 48


def swapped(frame):
    """Fraud now follows small amounts."""
    return frame.with_columns((400 / pl.col("amount")).round(2).alias("amount"))


@pytest.fixture(scope="module")
def answered(server, payments_id, plain):
    """Twenty days, of which the last two are not due. Halfway, amounts and the threshold change."""
    log, later = Log(server, payments_id, label_delay=2), payments(N_LIVE, 600)
    halves = later[:240], later[240:].with_columns(pl.col("amount") * 5)
    replies = [
        ok(log.score("plain", half.drop("fraud"), threshold=threshold))
        for half, threshold in zip(halves, (0.2, 0.6), strict=True)
    ]
    ok(log.append(later.select("ref", "fraud")))
    return log, pl.DataFrame(
        {
            "truth": later["fraud"] == "yes",
            "flagged": [label == "yes" for reply in replies for label in reply["labels"]],
            "chance": [p for reply in replies for p in reply["probabilities"]["yes"]],
        }
    )


def metrics_of(rows):
    truth, flagged, chance = rows.to_dict().values()
    return {
        "precision": precision_score(truth, flagged),
        "recall": recall_score(truth, flagged),
        "average_precision": average_precision_score(truth, chance),
    }


def test_performance_is_that_of_the_answers_that_are_due(server, answered):
    log, rows = answered
    with Client(server.url) as client:
        found = client.models.performance("plain", stream=log.name, period=7)

    assert (found.n_rows, found.n_waiting, found.thresholds) == (432, N_WAITING, [0.2, 0.6])
    # The first day is a Tuesday, and weeks begin on Mondays.
    for part, due in [(found, rows[:432]), (found.periods[0], rows[:144])]:
        expected = metrics_of(due)
        assert {name: part.metrics[name].value for name in expected} == pytest.approx(expected)
    assert [(f"{p.start:%a %d}", p.n_rows) for p in found.periods] == [
        *[("Mon 25", 144), ("Mon 01", 168), ("Mon 08", 120)]
    ]


def test_drift_names_the_column_and_the_period(server, answered):
    found = ok(server.http.get(f"/v1/models/plain/drift?stream={answered[0].name}&period=7"))

    assert [column["name"] for column in found["columns"] if column["has_drifted"]] == ["amount"]
    assert ["amount" in period["drifted"] for period in found["periods"]][::2] == [False, True]


def test_gauges_hold_the_live_figures(server, answered):
    log, rows = answered
    families = text_string_to_metric_families(server.http.get("/metrics").text)

    found = {
        f.name: s.value for f in families for s in f.samples if s.labels.get("stream") == log.name
    }

    for name in ("precision", "recall"):
        assert found[f"counterpoise_live_{name}"] == pytest.approx(metrics_of(rows[:432])[name])
    assert (found["counterpoise_drifted_columns"], found["counterpoise_stream_events"]) == (1, 1080)
    assert (
        0
        <= found["counterpoise_stream_label_age_seconds"]
        < found["counterpoise_stream_event_age_seconds"]
    )


def test_refit_takes_its_rows_from_the_stream(server, answered):
    body = {"what": "calibration", "stream": answered[0].name, "preview": True}

    found = ok(server.http.post("/v1/models/plain/refit", json=body))

    assert (
        found["after"]["metrics"]["brier"]["value"] < found["before"]["metrics"]["brier"]["value"]
    )


def test_positives_alone_give_figures_only_if_the_rest_are_ordinary(server, payments_id, plain):
    later, found = payments(N_LIVE, 600), {}
    for meaning in ("unknown", "ordinary"):
        log = Log(server, payments_id, unlabelled=meaning, label_delay=0)
        reply = ok(log.score("plain", later.with_columns(pl.col("fraud").replace("no", None))))
        found[meaning] = ok(server.http.get(f"/v1/models/plain/performance?stream={log.name}"))

    expected = precision_score(later["fraud"], reply["labels"], pos_label="yes")
    assert found["ordinary"]["metrics"]["precision"]["value"] == pytest.approx(expected)
    assert found["unknown"]["metrics"]["precision"]["value"] is None


def test_replayed_training_rows_are_not_counted(server, payments_id, plain):
    log = Log(server, payments_id, label_delay=0)
    ok(log.score("plain", pl.concat([payments(), payments(100, 600)])))

    found = ok(server.http.get(f"/v1/models/plain/performance?stream={log.name}"))

    assert found["n_rows"] == 100
    assert "training_rows" in codes(found)


def test_version_without_answers_says_so(server, answered, with_history):
    for route in ("performance", "drift"):
        found = ok(server.http.get(f"/v1/models/watchful/{route}?stream={answered[0].name}"))

        assert (found["n_rows"], found["periods"]) == (0, [])
        assert "stream_no_answers" in codes(found)


def test_retrained_model_takes_over_only_if_it_is_not_worse(server, payments_id, train_on_payments):
    rule = {"rule": "f_beta", "beta": 2}
    train_on_payments(name="renewed", ignore=["ref", "card"])
    log, changed = Log(server, payments_id), swapped(payments(1800, 600))
    with Client(server.url, progress=False) as client:
        client.set_decision("renewed", rule)
        client.models.promote("renewed", "production")
        assert (
            "no labelled rows later"
            in server.http.post(
                "/v1/models/renewed/retrain?wait=600", json={"stream": log.name}
            ).json()["error"]["detail"]
        )
        ok(log.append(changed))

        better = client.retrain("renewed", stream=log.name, alias="production")
        # It learns from weeks of noise, after which the rows are as before.
        noise = payments(3000, 2400).with_columns(pl.col("amount") * 50)
        ok(log.append(pl.concat([noise, swapped(payments(300, 5400))])))
        worse = client.retrain("renewed", stream=log.name, alias="production", holdout=0.08)

    tested = changed[-600:]
    for version, estimate in ((1, better.retraining.old), (2, better.retraining.new)):
        chances = predict(server, f"renewed:{version}", tested.to_dicts())["probabilities"]["yes"]
        assert estimate.value == pytest.approx(
            average_precision_score(tested["fraud"] == "yes", chances)
        )
    assert (better.n_rows, better.aliases, better.decision["beta"]) == (1800, ["production"], 2)
    assert (worse.retraining.is_not_worse, worse.aliases) == (False, [])
    for reference in ("renewed", "renewed:production"):
        assert ok(server.http.get(f"/v1/models/{reference}"))["id"] == better.id


def test_retraining_on_a_dataset_is_judged_on_its_new_rows_alone(server, train):
    train(name="regrown")
    newer = pl.concat([customers(), customers(600, seed=5)]).sample(
        fraction=1, shuffle=True, seed=0
    )
    with Client(server.url, progress=False) as client:
        found = client.retrain("regrown", dataset_id=upload(server, newer), tolerance=0.1)
        learnt = server.run(
            "evaluations", dataset_id=upload(server, customers()), models=[found.id]
        )

    assert (found.retraining.n_rows, found.n_rows, found.retraining.is_not_worse) == (
        200,
        1000,
        True,
    )
    assert learnt["models"][0]["n_training_rows"] == 600
    assert_problem(server.http.post("/v1/models/regrown/retrain", json={}), 422, "no stream")


def test_forecaster_goes_on_with_the_streams_labels(server):
    days = np.arange(140)
    sales = pl.DataFrame({"ref": days, "at": days, "sold": np.sin(days / 3).round(3) * 10 + 20})
    dataset_id = upload(server, sales[:120].drop("ref"))
    model = server.run(
        "models", dataset_id=dataset_id, target="sold", time="at", lags=3, pipeline=LINEAR
    )
    log, values = Log(server, upload(server, sales[:120]), target="sold"), []

    for day in sales[120:].to_dicts():
        values += ok(log.score(model["id"], [day | {"sold": None}]))["values"]
        ok(log.append([{"ref": day["ref"], "sold": day["sold"]}]))

    assert values == pytest.approx(predict(server, model["id"], sales[120:].to_dicts())["values"])


def test_the_guide_runs(server, tmp_path):
    later = payments(900, 601)
    payments().write_csv(tmp_path / "past.csv")
    later.drop("fraud").write_csv(tmp_path / "later.csv")
    later.select("ref", "fraud").write_csv(tmp_path / "labels.csv")

    done = subprocess.run(
        ["sh", "-ec", blocks("guides/streams.md", "sh", server.url)],
        env=environment(url=server.url) | {"PATH": PATH},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert "that neither learnt from" in " ".join(done.stdout.split())
    assert len(pl.read_csv(Path(tmp_path, "answers.csv"))) == 900
