"""Explanations against Shapley's formula, with every coalition scored through `predict`."""

from dataclasses import replace
from itertools import combinations
from math import factorial
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from counterpoise import learners
from counterpoise.scoring import Model, Policy, draw_background, wrap_lightgbm
from tests.learners.test_contract import LEARNERS, name_of, quick
from tests.scoring.cases import TARGETS, blended, mixed_frame, model_of


def exact_values(model, row, background):
    names, n = background.columns, background.width
    coalitions = [frozenset(c) for size in range(n + 1) for c in combinations(names, size)]
    is_own = {name: np.repeat([name in c for c in coalitions], len(background)) for name in names}
    mixed = pl.concat([background] * len(coalitions), rechunk=True).select(
        pl.when(pl.Series(is_own[name])).then(pl.lit(row[name])).otherwise(name).alias(name)
        for name in names
    )
    if model.classes:
        scores = logit(model.predict_proba(mixed)[:, model.positive].clip(1e-7, 1 - 1e-7))
    else:
        scores = model.predict(mixed)
    worth = dict(zip(coalitions, scores.reshape(len(coalitions), -1).mean(axis=1), strict=True))
    weight = [factorial(size) * factorial(n - size - 1) / factorial(n) for size in range(n)]
    return np.array(
        [
            sum(weight[len(c)] * (worth[c | {name}] - worth[c]) for c in worth if name not in c)
            for name in names
        ]
    )


def values_of(model, frame):
    explained = model.explain(frame).rows
    return np.array([[row.contributions[name] for name in frame.columns] for row in explained])


def errors(model, rows, background):
    exact = np.array([exact_values(model, row, background) for row in rows.to_dicts()])
    return np.linalg.norm(values_of(model, rows) - exact, axis=1) / np.linalg.norm(exact, axis=1)


def widened(frame):
    rng = np.random.default_rng(0)
    return frame.with_columns(pl.Series(name, rng.normal(size=len(frame))) for name in "abc")


@pytest.mark.parametrize("target", TARGETS)
def test_few_columns_get_their_exact_values(target):
    frame = mixed_frame(target, 40, seed=1)[0]
    model = blended(target).with_background(frame[:30])
    if target == "multiclass":
        model = model.with_policy(Policy(3, 2, 0.5, shift=np.array([1.0, 0.2, 3.0])))

    assert errors(model, frame[30:], frame[:30]).max() < 1e-9


@pytest.mark.parametrize("method", LEARNERS, ids=name_of)
def test_every_learners_values_are_near_the_exact_ones(method):
    frame, y = mixed_frame("binary" if "classification" in method.tasks else "regression")
    frame = widened(frame).drop("c")
    model = model_of(frame, y, [quick(method)]).with_background(frame[:32])
    rows = frame[np.argsort(-y)[:3]]

    assert errors(model, rows, frame[:32]).max() < 0.1
    for row in model.explain(rows).rows:
        assert row.baseline + sum(row.contributions.values()) == pytest.approx(row.score, abs=1e-9)


@pytest.mark.parametrize(("dropped", "most"), [(["a", "b", "c", "noise"], 1e-9), (["b", "c"], 0.1)])
def test_a_text_is_one_column_among_the_others(dropped, most):
    frame, y = mixed_frame()
    note = pl.format("from town{} today", pl.col("town").str.slice(4))
    frame = widened(frame).drop(dropped).with_columns(note=note)
    members = [learners.LinearClassifier(), learners.RandomForestClassifier(n_estimators=4)]
    model = model_of(frame, y, members, {"note": "text"}).with_background(frame[:20])

    assert model.encoder.is_sparse
    assert errors(model, frame[np.argsort(-y)[:3]], frame[:20]).max() < most


def test_a_row_has_the_same_values_in_any_batch_and_after_loading():
    frame, y = mixed_frame()
    frame = widened(frame)
    model = model_of(frame, y, [learners.GradientBoostingClassifier(n_estimators=10)])

    together = model.explain(frame[:12]).rows

    loaded = Model.from_bytes(model.to_bytes())
    assert [loaded.explain([row]).rows[0] for row in frame[:12].to_dicts()] == together
    assert loaded.importance == model.importance


def test_a_column_that_the_model_does_not_read_gets_nothing():
    frame = widened(mixed_frame()[0])
    y = (frame["dose"] > 1).to_numpy().astype(np.intp)

    model = model_of(frame, y, [learners.DecisionTreeClassifier(max_leaves=2)])

    assert not values_of(model, frame[:20])[:, 1:].any()
    assert model.importance["dose"] == 1


def test_the_background_stands_for_all_rows_by_their_weights():
    frame, y = mixed_frame(n_rows=3000, seed=2)
    model, weights = blended(), np.where(y, 0.05, 1.0)
    scores = logit(model.predict_proba(frame)[:, 1])

    background = draw_background(model, model.encode(frame).X, y, weights)

    explanation = replace(model, background=background).explain(frame[:1])
    assert explanation.rows[0].baseline == pytest.approx(np.average(scores, 0, weights), abs=0.15)
    assert scores.mean() - np.average(scores, 0, weights) > 0.6
    assert explanation.warnings == []


def test_importance_is_the_share_of_absolute_values_with_classes_counting_equally():
    frame, y = mixed_frame()
    sizes = np.abs(values_of(blended(), frame))

    expected = sizes[y == 0].mean(axis=0) + sizes[y == 1].mean(axis=0)

    found = [blended().importance[name] for name in frame.columns]
    assert_allclose(found, expected / expected.sum(), atol=0.03)


def test_a_file_of_the_first_version_is_explained_against_rebuilt_rows():
    model = Model.from_bytes((Path(__file__).parent / "version_1.zip").read_bytes())

    explanation = model.explain(model.extras["check"]["rows"])

    assert [warning.code for warning in explanation.warnings] == ["background_rebuilt"]
    for row in explanation.rows:
        assert row.baseline + sum(row.contributions.values()) == pytest.approx(row.score, abs=1e-9)
    assert sum(model.importance.values()) == pytest.approx(1)


def test_a_wrapped_boosters_values_are_near_those_against_its_training_rows():
    rng = np.random.default_rng(0)
    X = rng.lognormal(size=(2000, 4))
    y = np.log(X) @ [2, -1, 0.5, 0] + rng.logistic(size=2000) > 3
    frame = pl.DataFrame(X, ["a", "b", "c", "d"])
    booster = lightgbm.LGBMClassifier(n_estimators=40, num_leaves=6, n_jobs=1, verbose=-1)
    model = wrap_lightgbm(booster.fit(X, y), columns=frame.columns)

    assert errors(model, frame.filter(y)[:10], frame[:500]).mean() < 0.3
