"""Figures stay true after a change of rule, on events that lack a weight, and after an upgrade."""

import polars as pl
import pytest

from tests.service.streams import Log, codes, ok, payments
from tests.service.support import LINEAR, upload


def test_the_money_of_one_rule_goes_with_that_rule(server, train):
    cost = {"rule": "cost", "false_positive": 1, "false_negative": 9}
    model = train(name="repriced", decision=cost)
    path = f"/v1/models/{model['id']}"

    ok(server.http.put(f"{path}/decision", json={"rule": "f_beta"}))
    unpriced = ok(server.http.get(path))["metrics"]
    ok(server.http.put(f"{path}/decision", json=cost))

    assert set(model["metrics"]) - set(unpriced) >= {"cost", "money_saved"}
    assert list(ok(server.http.get(path))["metrics"]) == list(model["metrics"])


def test_a_stream_of_losses_without_weights_or_zeros_is_monitored(server):
    def losses(*rows):
        loss = pl.when(pl.col("fraud") == "yes").then("amount").otherwise(0.0)
        return payments(*rows).with_columns(fraud=loss, share=1.0 + pl.col("terminal") % 3)

    dataset_id, later = upload(server, losses()), losses(300, 600).drop("share")
    later = later.with_columns(pl.col("amount") * 5)
    request = {"target": "fraud", "weight": "share", "ignore": ["ref", "card"], "pipeline": LINEAR}
    model = server.run("models", dataset_id=dataset_id, name="losses", time="at", **request)
    log = Log(server, dataset_id, unlabelled="ordinary", ordinary=0, label_delay=0)
    answers = ok(log.score("losses", later.drop("fraud")))
    ok(log.append(later.select("ref", "fraud").filter(pl.col("fraud") > 0)))

    live, drift = (
        ok(server.http.get(f"/v1/models/{model['id']}/{what}?stream={log.name}&period=100"))
        for what in ("performance", "drift")
    )

    errors = later["fraud"] - pl.Series(answers["values"])
    assert live["metrics"]["mae"]["value"] == pytest.approx(errors.abs().mean())
    assert "weights_absent" in codes(live)
    assert [column["name"] for column in drift["columns"] if column["has_drifted"]] == ["amount"]
