"""Weights, targets and class counts at the edge of what numbers and budgets can hold."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from counterpoise import train
from counterpoise.errors import InputError
from counterpoise.learners import DecisionTreeClassifier, LinearClassifier
from counterpoise.search.classification.many_classes import stack_many_classes
from tests.search.cases import LIMITS

SVM = {"learner": {"name": "svm"}}
RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 2))
TABLE = pl.DataFrame(X, ["a", "b"]).with_columns(y=X[:, 0] + RNG.normal(size=200) / 2 > 1)


@pytest.mark.parametrize("weight", [1e90, 1e308, 5e-324])
def test_equal_weights_of_any_size_give_the_same_model(weight):
    extreme, usual = (
        train(TABLE.with_columns(w=size), "y", weight="w", pipeline=SVM).model.predict_proba(TABLE)
        for size in (weight, 1.0)
    )

    assert_allclose(extreme, usual)


def test_a_target_too_large_to_square_is_refused_by_its_row():
    with pytest.raises(InputError, match="Row 1 of 'y'"):
        train(TABLE.with_columns(y=pl.col("a") * 1e200), "y")


def test_a_search_goes_on_without_a_member_that_breaks_down(monkeypatch):
    monkeypatch.setattr(LinearClassifier, "_solve", lambda *_: 1 / 0)

    report = train(TABLE, "y", learners=["linear", "decision_tree"], **LIMITS).report

    assert {member.learner.name for member in report.pipeline.members} == {"decision_tree"}
    assert "pipeline_left_out" in {warning.code for warning in report.warnings}


def test_a_class_weight_for_no_class_is_refused():
    with pytest.raises(InputError, match="'1'"):
        DecisionTreeClassifier(class_weight={"1": 50}).fit(X, TABLE["y"].cast(int))


def test_a_stack_of_many_classes_undoes_overconfidence_and_ignores_noise():
    rng = np.random.default_rng(0)
    scores = 2 * rng.normal(size=(3000, 150))
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    members = [softmax(1.5 * scores, axis=1), softmax(rng.normal(size=scores.shape), axis=1)]

    shares, _ = stack_many_classes(members, y, np.ones(len(y)))

    assert_allclose(shares, [1 / 1.5, 0], atol=0.06)
