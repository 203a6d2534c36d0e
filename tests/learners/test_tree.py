import numpy as np
import pytest
from sklearn import tree

from counterpoise.learners import DecisionTreeClassifier, DecisionTreeRegressor


def test_a_tree_short_of_time_learns_from_fewer_rows_at_the_true_class_shares():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(40_000, 1))
    y = rng.random(40_000) < 0.01 + 0.04 * X[:, 0]

    hurried, patient = (DecisionTreeClassifier(max_seconds=s).fit(X, y) for s in (0, None))

    assert hurried.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.01, 0.05], rel=0.15)
    assert hurried.warnings_[0].code == "learner_sampled"
    assert patient.warnings_ == []


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1e-9, 0), (1, 1.7e9)])
def test_a_tree_is_scikit_learns_whatever_the_units_of_columns_and_target(unit, offset):
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = X[:, 0] + X[:, 1] ** 2
    expected = tree.DecisionTreeRegressor(max_leaf_nodes=32, min_samples_leaf=3).fit(X, y)

    fitted = DecisionTreeRegressor().fit(X * unit + offset, y * unit + offset)

    found = (fitted.predict(X * unit + offset) - offset) / unit
    assert found == pytest.approx(expected.predict(X), abs=1e-5)
