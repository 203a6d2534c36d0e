import numpy as np
import pytest

from counterpoise.learners import DecisionTreeClassifier


def test_a_tree_short_of_time_learns_from_fewer_rows_at_the_true_class_shares():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(40_000, 1))
    y = rng.random(40_000) < 0.01 + 0.04 * X[:, 0]

    hurried, patient = (DecisionTreeClassifier(max_seconds=s).fit(X, y) for s in (0, None))

    assert hurried.predict_proba([[0], [1]])[:, 1] == pytest.approx([0.01, 0.05], rel=0.15)
    assert "lack of time" in hurried.warnings_[0]
    assert patient.warnings_ == []
