import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pydantic import ValidationError
from scipy.integrate import trapezoid
from scipy.interpolate import CubicHermiteSpline

from counterpoise.decision import (
    Relevance,
    RelevanceSpec,
    fit_relevance,
    score_values,
    sera,
    utility,
)
from counterpoise.decision.regression.control_points import medcouple
from counterpoise.errors import InputError
from tests.fixtures.notices import fields

VALUES = np.array([1, 2, 3, 4, 5, 6, 7, 9, 12, 15, 40.0])


def fitted(y=VALUES, **spec):
    return fit_relevance(y, RelevanceSpec(**spec))


def test_the_plain_boxplot_gives_the_hand_computed_curve():
    relevance = fitted()

    assert relevance.points == [(1, 0, 0), (6, 0, 0), (15, 1, 0)]
    assert_allclose(relevance([-5, 9, 12, 99]), [0, 0.2593, 0.7407, 1], atol=1e-4)
    assert relevance.rare_ranges() == [(10.5, None)]


def test_the_adjusted_boxplot_gives_the_hand_computed_curve():
    relevance = fitted(method="adjusted_boxplot")

    assert medcouple(VALUES) == pytest.approx(0.3095, abs=1e-4)
    assert_allclose(relevance.points, [(0.456, 1, 0), (6, 0, 0), (37.074, 1, 0)], atol=1e-3)
    assert relevance(15) == pytest.approx(0.2031, abs=1e-4)


def test_repeated_medians_follow_the_tie_rule():
    assert medcouple(np.array([1, 2, 2, 2, 9.0])) == pytest.approx(0.0)
    assert medcouple(np.array([2, 2, 2, 5, 9.0])) == pytest.approx(1.0)


@pytest.mark.parametrize("method", ["boxplot", "adjusted_boxplot", "density"])
def test_a_mirrored_target_has_the_mirrored_curve(method):
    high, low = fitted(method=method, tails="high"), fitted(-VALUES, method=method, tails="low")

    assert_allclose(high(VALUES), low(-VALUES), atol=1e-9)
    assert high(VALUES[:6]).max() == 0
    assert list(low.onsets()) == ["below"]


def test_points_are_joined_by_a_hermite_curve_with_mean_slopes():
    grid = np.linspace(0, 4, 50)
    expected = CubicHermiteSpline([0, 1, 4], [0, 0.4, 1], [0, 0.3, 0])(grid)

    assert_allclose(fitted(points=[[0, 0], [1, 0.4], [4, 1]])(grid), expected)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(-9, 9)), min_size=2, max_size=7))
def test_no_slope_makes_the_curve_overshoot_its_points(points):
    heights = np.array([height for height, _ in points])
    assume(heights.min() < 0.5 <= heights.max())
    relevance = fitted(points=[[at, *point] for at, point in enumerate(points)])

    for at, rise in enumerate(np.diff(heights)):
        steps = np.diff(relevance(np.linspace(at, at + 1, 30)))
        assert np.abs(steps).sum() == pytest.approx(abs(rise), abs=1e-9)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([[1, 0], [1, 1]], "distinct and rising"),
        ([[0, 0], [1, 2]], "from 0 to 1"),
        ([[0, 1], [1, 1]], "nothing is rare"),
    ],
)
def test_points_that_make_no_curve_are_refused(points, message):
    with pytest.raises(ValidationError, match=message):
        RelevanceSpec(points=points)


@pytest.mark.parametrize(
    ("y", "rare", "ordinary"),
    [([0] * 95 + [1, 2, 3, 4, 5], [1, 3, 5], [0]), (range(1, 101), [1, 100], [30, 50, 70])],
)
def test_a_target_without_a_boxplot_tail_falls_back_to_density_or_is_refused(y, rare, ordinary):
    relevance = fitted(list(y))

    assert relevance.is_rare(rare).all()
    assert not relevance.is_rare(ordinary).any()
    assert fields(relevance.warnings, "relevance_fallback") == [{"method": "density"}]
    with pytest.raises(InputError, match="Nothing is rare"):
        fitted(list(y), method="boxplot")


def test_the_metrics_give_the_hand_computed_values():
    y, predicted, relevance = np.array([6, 9, 12, 15.0]), np.array([7, 9, 10, 12.0]), fitted()
    expected = {"sera": 11.963, "recall": 0.840, "precision": 0.934, "f1": 0.884, "mae": 1.5}

    found = {name: score_values(name, y, predicted, relevance) for name in expected}

    assert found == pytest.approx(expected, abs=1e-3)
    assert_allclose(utility(y, predicted, relevance), [-0.0007, 0.2593, 0.5161, 0.6256], atol=1e-4)


def test_precision_stays_at_1_where_rows_are_more_relevant_than_predicted():
    relevance, y = fitted(points=[[0, 0], [10, 0], [11, 1]]), np.array([11.0])

    assert utility(y, y - 0.4, relevance) > relevance(y - 0.4)
    assert score_values("precision", y, y - 0.4, relevance) == 1


@pytest.mark.parametrize("points", [[(0, 0, 0), (0, 1, 0)], [(0, 0, 0), (1, 0.2, 0)]])
def test_a_stored_curve_that_marks_nothing_as_rare_is_refused(points):
    with pytest.raises(ValidationError, match="points"):
        Relevance(method="points", points=points, threshold=0.5)


def test_confusing_the_two_extremes_has_the_worst_utility():
    relevance, y = fitted(points=[[-2, 1], [0, 0], [2, 1]]), np.array([2, 2, 2, 0.0])

    assert_allclose(utility(y, np.array([2, 0, -2, 0.0]), relevance), [1, -0.25, -1, 0])


def test_sera_is_the_area_under_the_error_by_relevance():
    rng = np.random.default_rng(0)
    y, predicted = rng.lognormal(size=(2, 200))
    relevance, cuts = fitted(y), np.linspace(0, 1, 5001)
    errors = (relevance(y) >= cuts[:, None]) @ (y - predicted) ** 2

    assert sera(y, predicted, relevance) == pytest.approx(trapezoid(errors, cuts), rel=1e-3)
