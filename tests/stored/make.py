"""Store a database for all later releases to open: `python -m tests.stored.make NAME`.

Run it whenever a stored format has changed, and never change or remove what it has written.
"""

import gzip
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from counterpoise_service.access.keyring import digest_of
from counterpoise_service.access.orm import KeyRow
from counterpoise_service.database.backups import back_up
from counterpoise_service.database.startup import open_database
from counterpoise_service.settings import Settings
from tests.fixtures.server import checked, running_server
from tests.service.streams import HISTORY, Log, payments, unlabelled

FOLDER = Path(__file__).parent
KEY = "cp_example"
SMALL = {"n_estimators": 8, "n_members": 3, "steps": 3000, "size": 100}
QUICK = {"pipeline": {"learner": {"name": "linear"}}, "n_folds": 2}
BY_SPEND = {"rule": "cost", "false_positive": 1, "false_negative": {"column": "spend"}}
TASKS = {"classification": ("churn", "spend"), "regression": ("spend", "churn")}


def table(n_rows, seed):
    """Every type of column, with missing values."""
    is_rare = np.arange(n_rows) % 5 == 0
    noise = np.random.default_rng(seed).normal(size=(3, n_rows))
    x0, x1, x2 = (pl.lit(pl.Series(values + is_rare).round(5)) for values in noise)
    calls = (x1 * 2).abs().cast(pl.Int64)
    plan = (x2.abs().cast(pl.Int64) % 3).replace_strict({0: "basic", 1: "plus", 2: "007"})
    return pl.select(
        usage=pl.when(x2 > -1.5).then(x0),
        calls=calls,
        plan=plan,
        town=pl.format("town {}", (x0 * 20).cast(pl.Int64) % 12),
        is_new=x2 > 1,
        joined=(pl.date(2024, 6, 1) + pl.duration(days=(x1 * 50).cast(pl.Int64))).cast(pl.String),
        note=pl.format("called {} times about the {} plan", calls, plan),
        spend=((x0 + x1) / 2).exp().round(3),
        churn=pl.Series(np.where(is_rare, "yes", "no")),
    )


def fill(server):
    """A model of each learner, a blend, and reports."""
    http, content = server.http, table(200, 0).write_csv()
    types = {"types": '{"note": "text"}'}
    dataset_id = checked(http.post("/v1/datasets", content=content, params=types))["id"]
    earlier = {
        name for path in FOLDER.glob("*.json") for name in json.loads(path.read_text())["replies"]
    }
    for learner in checked(http.get("/v1/methods", params={"kind": "learner"}))["items"]:
        params = {k: v for k, v in SMALL.items() if k in learner["params"]["properties"]}
        for task in learner["tasks"]:
            # The tables of a regression model's intervals are large, and alike for all learners.
            if task == "regression" and f"{learner['name']}.{task}" in earlier:
                continue
            target, other = TASKS[task]
            server.run(
                "models",
                dataset_id=dataset_id,
                name=f"{learner['name']}.{task}",
                target=target,
                ignore=[other, "note"],
                pipeline={"learner": {"name": learner["name"], "params": params}},
                n_folds=2,
            )
    on_churn = {"dataset_id": dataset_id, "target": "churn", "ignore": ["spend"]}
    server.run("models", **on_churn, **QUICK, name="text")
    by_scores = QUICK["pipeline"] | {"text": "scores"}
    server.run("models", **on_churn, name="text_scores", pipeline=by_scores, n_folds=2)
    server.run("models", **on_churn, name="blend", learners=["linear", "decision_tree"], n_folds=2)
    checked(http.put("/v1/models/blend/decision", json={"rule": "f_beta", "beta": 2}))
    checked(http.put("/v1/models/blend/aliases/live", json={"version": 1}))
    checked(http.post("/v1/models/blend/labels", content=table(100, 2).write_csv()))
    server.run("resamplings", **on_churn)
    server.run("profiles", **on_churn)
    server.run("labellings", **on_churn, top=5)
    server.run("models", **on_churn, **QUICK, name="money", decision=BY_SPEND)
    server.run("models", **on_churn, name="scores", score="usage")
    on_spend = {"dataset_id": dataset_id, "target": "spend", "ignore": ["churn", "note"]}
    server.run("models", **on_spend, **QUICK, name="values")
    server.run("models", **on_spend, **QUICK, name="monotone", monotone={"usage": 1})
    later = checked(http.post("/v1/datasets", content=table(100, 3).write_csv()))["id"]
    retyped = {"types": {"calls": "number"}, "choice": {"target": "churn"}}
    checked(http.patch(f"/v1/datasets/{later}", json=retyped))
    server.run("evaluations", dataset_id=later, models=["blend", "money"], by=["is_new"])


def fill_from_log(server):
    """A model with history, a forecaster, and a stream with their answers and late labels."""
    content = payments(300).write_csv()
    dataset_id = checked(server.http.post("/v1/datasets", content=content, params={"reuse": 1}))[
        "id"
    ]
    on_log = {"dataset_id": dataset_id, "time": "at", **QUICK}
    server.run("models", **on_log, name="history", target="fraud", history=HISTORY)
    server.run("models", **on_log, name="lags", target="amount", lags=2, ignore=["fraud"])
    stream = Log(server, dataset_id, name="payments", label_delay=2)
    checked(stream.score("history", unlabelled(20, 300)))
    checked(
        stream.append(payments(20, 300).select("ref", "fraud").to_dicts(), {"Idempotency-Key": "1"})
    )


def answers(server):
    rows = table(12, 1).to_dicts()
    rows += [dict.fromkeys(rows[0]), rows[0] | {"plan": "unseen"}]
    names = [model["name"] for model in checked(server.http.get("/v1/models"))["items"]]
    replies = {name: predicted(server, name, rows) for name in [*names, "blend:live"]}
    return {"rows": rows, "replies": replies}


def answers_from_log(server):
    """Also what must read the same later, by its path."""
    rows = payments(8, 300).to_dicts()
    (evaluation,) = checked(server.http.get("/v1/evaluations"))["items"]
    paths = [
        f"/v1/evaluations/{evaluation['id']}",
        "/v1/models/blend/history",
        "/v1/streams/payments",
        "/v1/streams/payments/events?format=json&since=2024-03-13T08:00",
    ]
    return {
        "log_rows": rows,
        "log_replies": {name: predicted(server, name, rows) for name in ("history", "lags")},
        "pages": {path: checked(server.http.get(path)) for path in paths},
    }


def predicted(server, name, rows):
    return checked(server.http.post(f"/v1/models/{name}/predict", json={"rows": rows}))


def main(name):
    stem = FOLDER / name
    assert not Path(f"{stem}.json").exists(), "That name is stored already."
    with tempfile.TemporaryDirectory() as folder:
        with running_server(data_dir=folder, warm_up=False) as server:
            fill(server)
            found = answers(server)
            fill_from_log(server)
            expected = json.dumps(found | answers_from_log(server), separators=(",", ":"))
        settings = Settings(data_dir=folder, database_url=None)
        with open_database(settings).of("default").write() as session:
            session.add(KeyRow(name="example", scope="read", digest=digest_of(KEY.encode())))
        back_up(settings, backup := Path(folder, "backup.db"))
        Path(f"{stem}.db.gz").write_bytes(gzip.compress(backup.read_bytes()))
        Path(f"{stem}.json").write_text(expected)


if __name__ == "__main__":
    main(sys.argv[1])
