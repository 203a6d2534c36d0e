import io

import numpy as np
import polars as pl

TREE = {"learner": {"name": "decision_tree"}}
MIB = 1 << 20


def table(n_rows=200, seed=0, n_columns=3):
    """Noisy numbers, with one row in five in the class 1 of `y`."""
    rng, y = np.random.default_rng(seed), (np.arange(n_rows) % 5 == 0).astype(int)
    columns = {f"x{at}": (rng.normal(size=n_rows) + y).round(5) for at in range(n_columns)}
    return pl.DataFrame(columns | {"y": y})


def rows_of(http, dataset_id):
    return pl.read_csv(io.BytesIO(http.get(f"/v1/datasets/{dataset_id}/rows").content))


def total(http, collection, **filters):
    return http.get(f"/v1/{collection}", params=filters).json()["total"]


def serve_model(server, name="m"):
    """Upload a table and train on it. Returns the body of a job on that table."""
    dataset = server.http.post("/v1/datasets", content=table().write_csv()).json()
    on_table = {"dataset_id": dataset["id"], "target": "y"}
    server.run("models", **on_table, name=name, pipeline=TREE)
    return on_table


def serve_wide_model(server):
    """The model `wide`, of 200 classes and the one column `x`."""
    x = np.arange(2000) % 200
    rows = pl.DataFrame({"x": x + np.linspace(0, 0.5, 2000), "y": [f"c{at}" for at in x]})
    dataset = server.http.post("/v1/datasets", content=rows.write_csv()).json()
    server.run("models", dataset_id=dataset["id"], target="y", name="wide", pipeline=TREE)
