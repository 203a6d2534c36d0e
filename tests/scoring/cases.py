"""Small mixed tables, and models of them."""

from functools import cache

import numpy as np
import polars as pl
from scipy import sparse

from counterpoise import learners
from counterpoise.scoring import Average, Blend, Calibration, HeldOutPredictions, Model, Policy
from counterpoise.tables import Encoder, as_table

CATEGORICAL = [4, 5]
TARGETS = ("binary", "multiclass", "regression")


def mixed_rows(target="binary", n_rows=300, seed=0, words=False):
    """Four numbers and two categories with gaps. Features 0, 1 and 5 tell the target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6))
    X[:, 3] = X[:, 3].round()
    X[:, 4], X[:, 5] = rng.integers(3, size=n_rows), rng.integers(45, size=n_rows)
    signal = 2 * X[:, 0] + X[:, 1] + (X[:, 5] % 3 == 0) + rng.normal(size=n_rows) / 3
    X[:, 1:][rng.random((n_rows, 5)) < 0.05] = np.nan
    if words:
        terms = rng.random((n_rows, 40)) < 0.1
        signal += 2 * terms[:, 0]
        X = sparse.csr_array(np.hstack([X, terms]))
    cuts = {"binary": [2.0], "multiclass": [0.5, 2.5]}
    return X, np.digitize(signal, cuts[target]) if target in cuts else 100 + signal


def mixed_frame(target="binary", n_rows=300, seed=0):
    X, y = mixed_rows(target, n_rows, seed)
    frame = pl.DataFrame(X, ["dose", "age", "noise", "visits", "ward", "town"], nan_to_null=True)
    named = (pl.format("no. {}", pl.col(c).cast(pl.Int64)).alias(c) for c in ("ward", "town"))
    return frame.with_columns(named), y


def model_of(frame, y, members, types=None):
    """Each member fitted to two overlapping parts of the rows, blended under a bent calibration."""
    task = "regression" if y.dtype.kind == "f" else "classification"
    encoder = Encoder.fit(as_table(frame, types))
    X, position = encoder.transform(frame), np.arange(len(y))
    parts = []
    for member in members:
        member.set_params(categorical=encoder.categorical, random_state=0)
        folds = (position[position % 4 != fold] for fold in range(2))
        parts.append(Average(tuple(member.fit(X[at], y[at]).export() for at in folds)))
    classes = () if task == "regression" else ("low", "mid", "high")[: y.max() + 1]
    n_scores = 3 if len(classes) == 3 else 1
    blend = Blend(tuple(parts), np.full(len(parts), 1 / len(parts)), np.full(n_scores, 0.1), task)
    calibration = Calibration(
        np.tile([-2.0, 0.0, 3.0], (n_scores, 1)),
        np.tile([-1.5, 0.0, 3.5], (n_scores, 1)),
        {0: "identity", 2: "sigmoid", 3: "softmax"}[len(classes)],
    )
    predictions = calibration.apply(blend.predict(X))
    return Model(
        encoder=encoder,
        task=task,
        target="risk",
        classes=classes,
        positive=len(classes) - 1 if classes else None,
        blend=blend,
        calibration=calibration,
        held_out=HeldOutPredictions(
            y, predictions if classes else predictions[:, 0], np.ones(len(y)), position % 2
        ),
        policy=Policy(len(classes), len(classes) - 1, 0.3) if classes else None,
        lineage={"seed": 0, "libraries": {"lightgbm": "4.7.0"}},
    ).with_background(frame)


@cache
def blended(target="binary"):
    kind = "Regressor" if target == "regression" else "Classifier"
    members = [
        getattr(learners, f"GradientBoosting{kind}")(n_estimators=12, learning_rate=0.3),
        getattr(learners, f"Linear{kind}")(scaling="quantile"),
        getattr(learners, f"ExtraTrees{kind}")(n_estimators=6),
        getattr(learners, f"DecisionTree{kind}")(max_leaves=6),
    ]
    return model_of(*mixed_frame(target), members)
