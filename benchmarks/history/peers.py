"""Fit another tool on each log and keep its scores. Each needs an environment of its own:

uv run --no-project --with featuretools --with 'pandas<2.3' --with 'setuptools<80' \
    --with lightgbm --with polars --with pyarrow \
    python -m benchmarks.history.peers featuretools LOGS_FOLDER R_FOLDER [LOG ...]
uv run --no-project --with 'autogluon.tabular[lightgbm,catboost]' --with xgboost-cpu \
    --with polars --with pyarrow \
    python -m benchmarks.history.peers autogluon LOGS_FOLDER R_FOLDER [LOG ...]

Without folders, `featuretools` or `getml` is timed on a generated log.
"""

import sys
import tempfile
import warnings

import pandas as pd

from benchmarks.harness import print_row, timed
from benchmarks.history.logs import ALL, HELD_OUT, PEER_SIZES, Log, generated, load, save

SECONDS = 30
PRIMITIVES = ["count", "mean", "std", "last", "time_since_last"]


def autogluon(frame, log, is_training, is_judged):
    from autogluon.tabular import TabularPredictor

    with tempfile.TemporaryDirectory() as path:
        predictor = TabularPredictor(
            "target", eval_metric="average_precision", path=path, verbosity=0
        )
        predictor.fit(frame[is_training], time_limit=SECONDS, num_cpus=1)
        return predictor.predict_proba(frame[is_judged])[1].to_numpy()


def deep_features(frame, log, primitives=PRIMITIVES, window=None):
    """Each entity's aggregates at each row's own time, with labels once they are known."""
    import featuretools as ft

    moments, delay = frame[log.time], pd.Timedelta(days=log.label_delay or 0)
    if not pd.api.types.is_datetime64_any_dtype(moments):
        moments = pd.Timestamp("2000-01-01") + pd.to_timedelta(moments - moments.min(), "D")
    moments = pd.Series(moments.values.astype("datetime64[ns]"))
    numbers = frame.drop(columns=[log.time, *log.entities]).select_dtypes("number").astype(float)
    parts = []
    for entity in log.entities:
        keys = frame[entity].astype(str).astype("category").cat.codes.astype("int64")
        rows = numbers.assign(key=keys, at=moments, known=moments + delay - pd.Timedelta("1us"))
        tables = ft.EntitySet().add_dataframe(
            rows,
            "rows",
            "row",
            make_index=True,
            time_index="at",
            secondary_time_index={"known": ["target"]},
        )
        tables.normalize_dataframe("rows", "entities", "key", make_time_index=False)
        if window:
            tables.add_last_time_indexes()
        asked = pd.DataFrame({"key": keys, "time": moments})
        found, _ = ft.dfs(
            entityset=tables,
            target_dataframe_name="entities",
            cutoff_time=asked.drop_duplicates(),
            cutoff_time_in_index=True,
            include_cutoff_time=False,
            training_window=window,
            agg_primitives=primitives,
            trans_primitives=[],
            ignore_columns={"rows": ["known"]},
            max_depth=1,
        )
        found = found.select_dtypes("number").drop(columns="LAST(rows.row)", errors="ignore")
        parts.append(
            found.reindex(pd.MultiIndex.from_frame(asked)).reset_index(drop=True).astype(float)
        )
    return pd.concat(parts, axis=1, ignore_index=True).add_prefix("deep_")


def featuretools(frame, log, is_training, is_judged):
    import lightgbm

    own = frame.drop(columns=["target", log.time])
    own = own.astype(dict.fromkeys(own.select_dtypes(exclude="number"), "category"))
    if pd.api.types.is_datetime64_any_dtype(moments := frame[log.time]):
        own = own.assign(
            at_hour=moments.dt.hour, at_weekday=moments.dt.weekday, at_month=moments.dt.month
        )
    X = pd.concat([own, deep_features(frame, log)], axis=1)
    settings = {
        "objective": "binary",
        "learning_rate": 0.03,
        "feature_fraction": 0.5,
        "lambda_l2": 10,
    }
    rows = lightgbm.Dataset(X[is_training], frame["target"][is_training])
    booster = lightgbm.train(settings | {"verbose": -1, "num_threads": 1}, rows, 200)
    return booster.predict(X[is_judged])


def time_featuretools(frame):
    log = Log("time", ["card", "terminal"], 7)
    return timed(lambda: deep_features(frame, log, ["count", "mean"], "7 days"))[0]


def time_getml(frame):
    """Only the transform is timed, with the rows in its engine already and the features chosen."""
    import getml

    getml.engine.launch(
        allow_remote_ips=False,
        allow_push_notifications=False,
        launch_browser=False,
        home_directory=tempfile.mkdtemp(),
    )
    try:
        getml.set_project("history")
        roles = {"join_key": ["card", "terminal"], "time_stamp": ["time"], "numerical": ["amount"]}
        rows = getml.DataFrame.from_pandas(frame, "rows", roles=roles | {"target": ["target"]})
        schema, week = getml.data.StarSchema(alias="payments", train=rows), getml.data.time.days(7)
        for entity in ("card", "terminal"):
            schema.join(
                rows,
                alias=entity,
                on=entity,
                time_stamps="time",
                memory=week,
                horizon=1e-6,
                lagged_targets=True,
            )
        learner = getml.feature_learning.FastProp(
            aggregation=["COUNT", "AVG"], num_threads=1, loss_function="CrossEntropyLoss"
        )
        pipeline = getml.Pipeline(data_model=schema.data_model, feature_learners=[learner])
        pipeline.fit(schema.train, check=False)
        seconds, features = timed(lambda: pipeline.transform(schema.train))
        print(features.shape[1], "features")
        return seconds
    finally:
        getml.engine.shutdown()


def main(tool, *arguments):
    if not arguments:
        frame = generated(*PEER_SIZES[tool]).to_pandas()
        seconds = {"featuretools": time_featuretools, "getml": time_getml}[tool](frame)
        print_row(tool, f"{len(frame):,} rows", f"{seconds:.2f} s")
        return
    logs_folder, r_folder, *names = arguments
    for name in names or HELD_OUT:
        frame, *rows = load(logs_folder, r_folder, name)
        fit = {"autogluon": autogluon, "featuretools": featuretools}[tool]
        save(tool, name, fit(frame.to_pandas(), ALL[name], *rows))
        print(name, "done", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
