import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from counterpoise.errors import InputError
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


def payments(n_rows):
    """Row 8 has an amount 400 times the usual, and is ordinary otherwise."""
    rng = np.random.default_rng(0)
    y = rng.random(n_rows) < 0.05
    amount = rng.lognormal(4, 1, n_rows).round(2)
    amount[7], y[7] = 400 * np.median(amount), False
    ids = [f"P{n:06}" for n in range(n_rows)]
    return {"payment_id": ids, "amount": amount, "risk": rng.normal(size=n_rows) + 2 * y, "y": y}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("limit", [1000, 200], ids=["whole", "sampled"])
def test_a_glaring_amount_comes_first_with_its_cells(method, limit, monkeypatch):
    monkeypatch.setitem(ranking.MAX_SCORED_ROWS, method, limit)
    columns = payments(1000)
    columns["y"] = [None, *columns["y"][1:].tolist()]

    result = outliers(columns, method=method)

    first, second = result.rows[:2]
    assert (first.row, first.id, result.id_column) == (8, "P000007", "payment_id")
    assert first.cells == {name: values[7] for name, values in columns.items()}
    assert (first.extreme_column, second.extreme_column) == ("amount", None)
    assert "400 times the usual" in first.explanation


def test_with_no_target_scores_are_mean_distances_to_the_nearest_rows():
    X = np.random.default_rng(0).normal(size=(200, 3))
    to_nearest = NearestNeighbors(n_neighbors=7).fit(scale(X)).kneighbors()[0].mean(axis=1)

    result = find_outliers(as_table(dict(zip("abc", X.T, strict=True))), OutlierSpec())

    assert [found.row - 1 for found in result.rows] == np.argsort(-to_nearest)[:20].tolist()
    assert result.rows[0].score == pytest.approx(to_nearest.max(), rel=1e-4)
    assert (result.method, result.rows[0].label) == ("knn", None)
    assert result.to_frame().columns == ["_row", "_score", "_explanation", "a", "b", "c"]


def test_with_no_target_a_clump_that_is_odd_only_in_combination_is_found():
    rng = np.random.default_rng(0)
    height = rng.normal(size=5000)
    weight = height + rng.normal(scale=0.1, size=5000)
    height[:10], weight[:10], height[50] = 1.5, -1.5, np.nan
    columns = {"height": height, "weight": weight, "team": rng.choice(["a", "b"], 5000)}

    rows = find_outliers(as_table(columns), OutlierSpec(top=20)).rows

    assert {found.row for found in rows} >= set(range(1, 11))


def test_with_no_target_a_table_that_cannot_have_outliers_is_refused():
    with pytest.raises(InputError, match="No column varies"):
        find_outliers(as_table({"x": [1.5]}), OutlierSpec())
