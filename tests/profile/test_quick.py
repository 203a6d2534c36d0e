import numpy as np
import pytest

from counterpoise.profile import QUICK_MEASURES, quick_measures


def blobs(n_rows, shift, width=4):
    rng = np.random.default_rng(0)
    y = (np.arange(n_rows) % 10 == 0).astype(np.intp)
    return rng.normal(size=(n_rows, width)) + shift * y[:, None], y


def test_distant_classes_are_safe_and_separable():
    measures = quick_measures(*blobs(1000, shift=8))

    assert measures["safe"] == measures["linear_auc"] == measures["neighbor_auc"] == 1
    assert measures["log_imbalance"] == pytest.approx(np.log10(9))


@pytest.mark.parametrize("width", [4, 450])
def test_random_labels_read_as_chance(width):
    measures = quick_measures(*blobs(2000, shift=0, width=width))

    assert measures["safe"] < 0.05
    for name in ("column_auc", "linear_auc", "neighbor_auc", "overlap"):
        assert measures[name] == pytest.approx(0.5, abs=0.09)


def test_a_nearly_unique_category_does_not_make_random_labels_look_safe():
    X, y = blobs(2000, shift=0)
    X[:, 0] = np.random.default_rng(1).integers(5000, size=len(y))

    assert quick_measures(X, y, [0])["safe"] < 0.05


def test_units_do_not_matter():
    X, y = blobs(500, shift=1)

    assert quick_measures(X * [1, 1e6, 1e-6, 3], y) == pytest.approx(quick_measures(X, y), abs=0.01)


@pytest.mark.parametrize(
    "X",
    [
        np.ones((6, 2)),
        np.full((6, 1), np.nan),
        np.empty((6, 0)),
        np.arange(6.0)[:, None],
    ],
)
@pytest.mark.parametrize("y", [[0, 0, 0, 0, 0, 1], [0, 0, 1, 1, 2, 2], [0, 0, 0, 2, 2, 2]])
def test_measures_are_finite_on_degenerate_tables(X, y):
    measures = quick_measures(X, np.array(y))

    assert list(measures) == list(QUICK_MEASURES)
    assert np.isfinite(list(measures.values())).all()
