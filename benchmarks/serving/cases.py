"""The models to serve and the bodies to send. Both are kept in a folder between runs."""

import io
import json

import joblib
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
from sklearn.ensemble import RandomForestClassifier

from benchmarks.scorer import as_model
from counterpoise import train
from counterpoise.scoring import from_sklearn, wrap_lightgbm
from tests.fixtures.tables import rare_table

CASES = ("equal", "blend", "forest", "categories", "wide")
N_TRAINING, N_NEW = 20_000, 1000


def table(case):
    n_columns = 500 if case == "wide" else 30
    X, y = rare_table(N_TRAINING + N_NEW, n_columns, rare_share=0.03)
    frame = pd.DataFrame(X.round(6), columns=[f"x{at}" for at in range(n_columns)])
    for name in frame.columns[:10] if case == "categories" else ():
        frame[name] = ("level " + pd.qcut(frame[name], 40, labels=False).astype(str)).astype(
            "category"
        )
    return frame[:N_TRAINING], y[:N_TRAINING], frame[N_TRAINING:]


def prepare(folder, case):
    """Write our model, the peers' model and new rows, unless they are there."""
    place = folder / case
    if (place / "ours.model").exists():
        return place
    place.mkdir(parents=True, exist_ok=True)
    rows, y, new = table(case)
    if case == "blend":
        model = train(rows.assign(rare=y), "rare").model
    elif case == "forest":
        forest = RandomForestClassifier(100, random_state=0).fit(rows.to_numpy(), y)
        joblib.dump(forest, place / "model.joblib")
        model = as_model([from_sklearn(forest)], rows.to_numpy())
    else:
        options = {"objective": "binary", "verbose": -1, "max_bin": 63 if case == "wide" else 255}
        options["feature_fraction"] = 0.1 if case == "wide" else 1.0
        booster = lightgbm.train(options, lightgbm.Dataset(rows, y), 300)
        booster.save_model(place / "model.bst")
        model = wrap_lightgbm(booster)
    pl.from_pandas(new).cast({pl.Categorical: pl.String}).write_parquet(place / "new.parquet")
    (place / "ours.model").write_bytes(model.to_bytes())
    return place


def new_rows(place, n_rows):
    rows = pl.read_parquet(place / "new.parquet")
    return rows.head(n_rows) if n_rows <= N_NEW else pl.concat([rows] * (n_rows // N_NEW))


def as_json(content):
    return json.dumps(content, separators=(",", ":")).encode()


def rows_body(rows):
    return as_json({"rows": rows.to_dicts()})


def arrow_body(rows):
    rows.write_ipc_stream(content := io.BytesIO())
    return content.getvalue()


def tensor_body(rows):
    """One array of numbers, which is MLServer's fastest form, or else a frame."""
    if pl.String not in rows.dtypes:
        data = np.ravel(rows.to_numpy()).tolist()
        return as_json(
            {"inputs": [{"name": "X", "shape": rows.shape, "datatype": "FP64", "data": data}]}
        )
    inputs = [
        {"name": cells.name, "shape": [len(cells), 1], "datatype": "FP64", "data": cells.to_list()}
        | (
            {"datatype": "BYTES", "parameters": {"content_type": "str"}}
            if cells.dtype == pl.String
            else {}
        )
        for cells in rows
    ]
    return as_json({"parameters": {"content_type": "pd"}, "inputs": inputs})
