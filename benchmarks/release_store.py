"""Store this release's database for all later ones to open: `python -m benchmarks.release_store`.

Run it once for each release, and never change or remove what it has written.
"""

import gzip
import json
import tempfile
from importlib.metadata import version
from pathlib import Path

import polars as pl

from benchmarks.reliability import common
from benchmarks.server import checked, running_server
from counterpoise_service.access.keyring import digest_of
from counterpoise_service.access.tables import KeyRow
from counterpoise_service.database.backups import back_up
from counterpoise_service.database.startup import open_database
from counterpoise_service.settings import Settings

FOLDER = Path(__file__).parents[1] / "tests" / "stored"
KEY = "cp_example"
SMALL = {"n_estimators": 8, "n_members": 3, "steps": 3000, "size": 100}
TASKS = {"classification": ("churn", "spend"), "regression": ("spend", "churn")}


def table(n_rows, seed):
    """Every type of column, with gaps."""
    x0, x1, x2 = (pl.col(f"x{at}") for at in range(3))
    calls = (x1 * 2).abs().cast(pl.Int64)
    plan = (x2.abs().cast(pl.Int64) % 3).replace_strict({0: "basic", 1: "plus", 2: "007"})
    return common.table(n_rows, seed).select(
        usage=pl.when(x2 > -1.5).then(x0),
        calls=calls,
        plan=plan,
        is_new=x2 > 1,
        joined=(pl.date(2024, 6, 1) + pl.duration(days=(x1 * 50).cast(pl.Int64))).cast(pl.String),
        note=pl.format("called {} times about the {} plan", calls, plan),
        spend=((x0 + x1) / 2).exp().round(3),
        churn=pl.col("y").replace_strict({0: "no", 1: "yes"}),
    )


def fill(server):
    """One model of each learner for each of its tasks, a blend, and one of everything else."""
    http, content = server.http, table(200, 0).write_csv()
    types = {"types": '{"note": "text"}'}
    dataset_id = checked(http.post("/v1/datasets", content=content, params=types))["id"]
    for learner in checked(http.get("/v1/methods", params={"kind": "learner"}))["items"]:
        params = {k: v for k, v in SMALL.items() if k in learner["params"]["properties"]}
        for task in learner["tasks"]:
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
    server.run(
        "models", **on_churn, name="text", pipeline={"learner": {"name": "linear"}}, n_folds=2
    )
    server.run("models", **on_churn, name="blend", learners=["linear", "decision_tree"], n_folds=2)
    checked(http.put("/v1/models/blend/decision", json={"rule": "f_beta", "beta": 2}))
    checked(http.put("/v1/models/blend/aliases/live", json={"version": 1}))
    checked(http.post("/v1/models/blend/labels", content=table(100, 2).write_csv()))
    server.run("resamplings", **on_churn)
    server.run("profiles", **on_churn)


def answers(server):
    rows = table(12, 1).to_dicts()
    rows += [dict.fromkeys(rows[0]), rows[0] | {"plan": "unseen"}]
    names = [model["name"] for model in checked(server.http.get("/v1/models"))["items"]]
    replies = {
        name: checked(server.http.post(f"/v1/models/{name}/predict", json={"rows": rows}))
        for name in [*names, "blend:live"]
    }
    return {"rows": rows, "replies": replies}


def main():
    stem = FOLDER / f"release-{version('counterpoise')}"
    assert not Path(f"{stem}.json").exists(), "This release is stored already."
    with tempfile.TemporaryDirectory() as folder:
        with running_server(data_dir=folder, warm_up=False) as server:
            fill(server)
            expected = json.dumps(answers(server), separators=(",", ":"))
        settings = Settings(data_dir=folder, database_url=None)
        with open_database(settings).of("default").write() as session:
            session.add(KeyRow(name="example", scope="read", digest=digest_of(KEY.encode())))
        back_up(settings, backup := Path(folder, "backup.db"))
        Path(f"{stem}.db.gz").write_bytes(gzip.compress(backup.read_bytes()))
        Path(f"{stem}.json").write_text(expected)


if __name__ == "__main__":
    main()
