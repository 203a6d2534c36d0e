import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris

from counterpoise.profile import OutlierSpec, find_outliers
from counterpoise.profile.outliers import ranking
from counterpoise.tables import Table, as_table

METHODS = ["codb", "ecodb", "forest"]
TOY = {
    "x": [0.0, 1.1, 2.3, 3.6, 5, 6.5, 8.1, 9.8, 11.6, 13.5, 2.9, 15, 17.1, 19.3, 21.6],
    "y": [0] * 10 + [1] * 5,
}


def outliers(columns, **options):
    spec = OutlierSpec(target="y", trees=60, **options)
    return find_outliers(as_table(pl.DataFrame(columns).fill_nan(None)), spec)


def swapped(n_rows):
    """Row 8 is labelled common but is in every way a rare row, and row 11 the reverse."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 10 == 0
    looks = y.copy()
    looks[[7, 10]] = True, False
    idle = rng.normal(size=n_rows)
    idle[::13] = np.nan
    size, colour = rng.normal(size=n_rows) + 8 * looks, np.where(looks, "red", "blue")
    return {"size": size, "idle": idle, "colour": colour, "y": y}


@pytest.mark.parametrize(
    ("method", "scores"), [("codb", [1.939, 3.061]), ("ecodb", [-0.760, -0.288])]
)
def test_scores_equal_those_worked_out_for_a_toy_table(method, scores):
    first_two = outliers(TOY, method=method, k=3, metric="euclidean").rows[:2]

    assert [TOY["x"][found.row - 1] for found in first_two] == [2.9, 13.5]
    assert [found.score for found in first_two] == pytest.approx(scores, abs=1e-3)


def test_the_forest_ranks_the_published_iris_high_for_its_petal_width():
    iris = load_iris()
    columns = dict(zip(iris.feature_names, iris.data.T, strict=True)) | {"y": iris.target}

    (found,) = [row for row in outliers(columns, method="forest").rows if row.row == 71]

    assert found.rank_in_class <= 3
    assert found.conditions[0].text == "petal width (cm) >= 1.8"
    assert found.conditions[0].weight == pytest.approx(0.88, abs=0.1)
    assert found.resembles == 2


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [1000, 200], ids=["whole", "sampled"])
def test_swapped_rows_lead_their_classes_and_say_why(method, limit, monkeypatch):
    monkeypatch.setitem(ranking.MAX_SCORED_ROWS, method, limit)

    result = outliers(swapped(1000), method=method)

    leaders = {found.row: found for found in result.rows if found.rank_in_class == 1}
    assert set(leaders) == {8, 11}
    assert {reason.column for reason in leaders[8].conditions[:2]} == {"size", "colour"}
    assert "colour is red (none)" in leaders[8].explanation
    assert leaders[8].resembles is True
    assert (result.n_scored < 1000) == bool(result.warnings) == (limit < 1000)


def test_swapped_rows_of_a_large_table_are_found_when_every_class_is_small(monkeypatch):
    monkeypatch.setitem(ranking.MAX_SCORED_ROWS, "ecodb", 200)
    y = np.arange(3000) % 6
    x, swapped_rows = 10 * y + np.random.default_rng(0).normal(size=3000), np.arange(6) * 403
    y[swapped_rows] = (y[swapped_rows] + 3) % 6

    leaders = outliers({"x": x, "y": y}).rows[:6]

    assert {found.row - 1 for found in leaders} == set(swapped_rows)


def test_an_ordinary_value_of_a_many_valued_column_is_no_reason():
    region = [f"r{n}" for n in np.random.default_rng(1).integers(25, size=1000)]

    rows = outliers(swapped(1000) | {"region": region}).rows

    reasons = [reason.column for found in rows for reason in found.conditions]
    assert reasons.count("region") <= len(rows) / 5


@pytest.mark.parametrize("method", METHODS)
def test_a_class_of_one_row_and_duplicates_get_finite_scores(method):
    result = outliers({"x": [1.0, 1, 1, 2], "y": ["a", "a", "b", "c"]}, method=method)

    assert len(result.rows) == 4
    assert np.isfinite([found.score for found in result.rows]).all()


def test_a_word_can_set_a_row_apart():
    notes = ["see you at lunch", "call me at home"] * 30 + ["win cash prize"] * 12
    table = as_table(pl.DataFrame({"note": notes, "y": [0] * 61 + [1] * 11}))
    columns = [table.columns[0].model_copy(update={"type": "text"}), table.columns[1]]

    rows = find_outliers(Table(table.frame, columns), OutlierSpec(target="y")).rows

    assert rows[0].row == 61
    assert rows[0].conditions[0].text.startswith("note contains")
