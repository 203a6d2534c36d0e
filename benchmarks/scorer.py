"""The compiled scorer against the fitting libraries and ONNX Runtime, on every core.

uv run --with onnxruntime --with onnxmltools --with skl2onnx python -m benchmarks.scorer [PART...]
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
from joblib import cpu_count
from sklearn import ensemble
from sklearn.metrics import average_precision_score

from benchmarks.harness import print_row
from counterpoise import learners
from counterpoise.scoring import Average, Blend, Calibration, Model, from_sklearn, wrap_lightgbm
from counterpoise.tables import Encoder, as_table
from tests.fixtures.tables import rare_table


def timed(work):
    """The processor seconds of all threads and children, the seconds on the clock, the result."""

    def clocks():
        children = os.times()
        used = time.process_time() + children.children_user + children.children_system
        return np.array([used, time.perf_counter()])

    start, result = clocks(), work()
    return *(clocks() - start), result


def split(n_rows, n_columns=30, n_training=50_000):
    """Training rows and labels, and `n_rows` new rows that float32 holds exactly, for ONNX."""
    X, y = rare_table(n_training + min(n_rows, 100_000), n_columns)
    new = np.resize(X[n_training:], (n_rows, n_columns))
    return X[:n_training], y[:n_training], new.astype(np.float32).astype(np.float64)


def as_model(parts, X):
    table = as_table({f"x{at}": column for at, column in enumerate(X[:1000].T)})
    return Model(
        encoder=Encoder.fit(table),
        task="classification",
        target="rare",
        classes=(0, 1),
        positive=1,
        blend=Blend(
            tuple(parts), np.full(len(parts), 1 / len(parts)), np.zeros(1), "classification"
        ),
        calibration=Calibration.identity(1, "sigmoid"),
    )


def onnx_scorer(fitted, n_columns):
    import onnxmltools
    import onnxruntime
    import skl2onnx
    from onnxmltools.convert.common.data_types import FloatTensorType

    if isinstance(fitted, lightgbm.LGBMClassifier):
        types = [("X", FloatTensorType([None, n_columns]))]
        graph = onnxmltools.convert_lightgbm(fitted, initial_types=types, zipmap=False)
    else:
        graph = skl2onnx.to_onnx(fitted, np.zeros((1, n_columns), "f"), options={"zipmap": False})
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = cpu_count(), 3
    # Threads that spin while they wait would be charged for it.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
    return lambda rows: session.run(["probabilities"], {"X": rows})[0]


def race(name, fitted, model, X):
    onnx, narrow = onnx_scorer(fitted, X.shape[1]), X.astype(np.float32)
    model.warm()
    *ours, scored = timed(lambda: model.score_matrix(X))
    *library, expected = timed(lambda: fitted.predict_proba(X))
    *runtime, _ = timed(lambda: onnx(narrow))
    rates = [f"{len(X) / used:,.0f}" for used, _ in (ours, library, runtime)]
    ratios = ["{:.1f}x ({:.1f}x)".format(*np.divide(peer, ours)) for peer in (library, runtime)]
    print_row(name, f"{len(X):,}", *rates, *ratios, f"{np.abs(scored - expected).max():.0e}")


def boosted(name, X, y, new, feature_share=1.0, **fit):
    fitted = lightgbm.LGBMClassifier(n_estimators=300, reg_lambda=1, verbose=-1, n_jobs=1)
    fitted.set_params(colsample_bytree=feature_share)
    race(name, fitted.fit(X, y, **fit).set_params(n_jobs=cpu_count()), wrap_lightgbm(fitted), new)


def plain():
    boosted("300 trees of 31 leaves, 30 columns", *split(1_000_000))


def categories():
    X, y, new = split(100_000)
    for rows in (X, new):
        # Ten columns become 40 categories each, in an order that means nothing.
        rows[:, :10] = np.floor(rows[:, :10] * 5) * 17 % 40
    boosted("The same, 10 columns of 40 categories", X, y, new, categorical_feature=list(range(10)))


def wide():
    boosted("The same, 500 columns", *split(30_000, 500, 5000), feature_share=0.2)


def forest():
    X, y, new = split(50_000)
    fitted = ensemble.ExtraTreesClassifier(n_jobs=cpu_count(), random_state=0).fit(X, y)
    model = as_model([from_sklearn(fitted.estimators_)], X)
    race("100 extra trees of full depth", fitted, model, new)
    sizes = len(model.to_bytes()), len(pickle.dumps(fitted))
    print(f"Its file has {sizes[0]:,} bytes, and scikit-learn's pickle {sizes[1]:,}.")


def blend():
    X, y, new = split(100_000, n_training=10_000)
    folds = [np.flatnonzero(np.arange(len(y)) % 5 != fold) for fold in range(5)]
    members = [
        learners.GradientBoostingClassifier(),
        learners.GradientBoostingClassifier(num_leaves=8),
        learners.ExtraTreesClassifier(),
        learners.LinearClassifier(scaling="quantile"),
        learners.NetworkClassifier(),
    ]
    parts = [
        Average(tuple(m.set_params(random_state=0).fit(X[at], y[at]).export() for at in folds))
        for m in members
    ]
    data = as_model(parts, X).to_bytes()
    Model.from_bytes(data).warm()
    loading, _, model = timed(lambda: Model.from_bytes(data).warm())
    print(f"A blend of 5 members of 5 folds: {len(data):,} bytes, ready in {loading:.2f} s.")
    for size in (1, 10, 1000, 100_000):
        batches = np.split(new[: size * min(1000, len(new) // size)], min(1000, len(new) // size))
        seconds = timed(partial(list, map(model.score_matrix, batches)))[0]
        print_row(f"Batches of {size:,}", f"{1e6 * seconds / len(batches) / size:.1f} us a row")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "model").write_bytes(data)
        script = "import sys; from counterpoise.scoring import Model; "
        script += "Model.from_bytes(open(sys.argv[1], 'rb').read()).warm()"
        command, env = (
            [sys.executable, "-c", script, path],
            os.environ | {"NUMBA_CACHE_DIR": folder},
        )
        for name in ("First start ever", "Later starts"):
            print_row(name, timed(lambda: subprocess.run(command, env=env, check=True))[0])


def fitting():
    for n_rows in (1000, 20_000):
        X, y = rare_table(n_rows + 20_000, rare_share=0.03)
        for name in ("RandomForestClassifier", "ExtraTreesClassifier"):
            print_row(name, f"{n_rows:,}", *fit_both(name, X, y, n_rows))


def fit_both(name, X, y, n_rows):
    seconds, precisions = [], []
    for library in (learners, ensemble):
        estimator = getattr(library, name)(criterion="entropy", n_jobs=cpu_count(), random_state=0)
        estimator.fit(X[:200], y[:200])
        seconds.append(timed(partial(estimator.fit, X[:n_rows], y[:n_rows]))[0])
        scores = estimator.predict_proba(X[n_rows:])[:, 1]
        precisions.append(average_precision_score(y[n_rows:], scores))
    return *seconds, f"{seconds[1] / seconds[0]:.1f}x", *precisions


if __name__ == "__main__":
    parts = {part.__name__: part for part in (plain, categories, wide, forest, blend, fitting)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    for chosen in parser.parse_args().parts or parts:
        parts[chosen]()
