from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterpoise.search.request import plan_for, read_problem
from counterpoise.tables import as_table
from counterpoise.validation.cells import Cells
from counterpoise.validation.duplicates import find_duplicates
from counterpoise.validation.folds import spatial_blocks, stratified_folds
from counterpoise.validation.structure import given_structure
from tests.fixtures.notices import fields
from tests.search.cases import FOREST, LINEAR, auc, columns, spec, trained


def splits_of(cells, **settings):
    table, request = as_table(cells), spec(**settings)
    table, problem = read_problem(table, request)
    return plan_for(problem, given_structure(table, request, problem.labels, 5), request).splits


def copy_units(X):
    table = as_table({f"x{at}": values for at, values in enumerate(X.T)})
    return find_duplicates(Cells.of(table, np.arange(len(X)), ()), table.frame.columns).group_ids


@given(st.lists(st.integers(1, 60), min_size=2, max_size=5), st.integers(2, 7))
def test_each_fold_gets_its_share_of_each_class(sizes, n_folds):
    y = np.repeat(np.arange(len(sizes)), sizes)

    folds = stratified_folds(y, n_folds, np.random.default_rng(0))

    for code in range(len(sizes)):
        assert np.ptp(np.bincount(folds[y == code], minlength=n_folds)) <= 1


@given(st.integers(0, 1000), st.integers(6, 40))
def test_groups_stay_whole_and_every_fit_sees_every_class(seed, n_groups):
    cells = columns(80, 40, 2, 1, seed=seed)
    groups = np.random.default_rng(seed).integers(n_groups, size=123)

    for split in splits_of(cells | {"g": groups}, group="g"):
        assert not set(groups[split.training]) & set(groups[split.test])
        assert len(set(np.array(cells["y"])[split.training])) == 4


def test_a_group_cannot_be_recognized_by_its_other_rows():
    rng = np.random.default_rng(0)
    patients = np.arange(200).repeat(5)
    cells = {name: rng.normal(size=200)[patients] + rng.normal(0, 0.01, 1000) for name in "abc"}
    cells |= {"patient": patients, "y": patients % 5 == 0}

    assert auc(trained(cells, pipeline=FOREST, ignore=["patient"], validation="shuffled")) > 0.95
    assert auc(trained(cells, pipeline=FOREST, group="patient")) < 0.62


@pytest.mark.parametrize("as_dates", [False, True])
@pytest.mark.parametrize("gap", [0, 7])
def test_fits_end_a_gap_before_their_tests_begin(as_dates, gap):
    days = np.random.default_rng(0).integers(100, size=500)
    times = [date(2024, 1, 1) + timedelta(int(day)) for day in days] if as_dates else days

    splits = splits_of(columns(450, 50) | {"t": times}, time="t", gap=gap)

    assert [days[s.test].min() - days[s.training].max() for s in splits] == [gap + 1] * 5


def test_time_and_groups_both_hold():
    rng = np.random.default_rng(0)
    times, groups = rng.random(500), rng.integers(30, size=500)

    for split in splits_of(columns(450, 50) | {"t": times, "g": groups}, time="t", group="g"):
        assert times[split.training].max() < times[split.test].min()
        assert not set(groups[split.training]) & set(groups[split.test])


def test_a_model_over_time_knows_a_class_that_came_last():
    cells = columns(200, 60, 10, gap=4)
    cells["t"] = np.arange(270) + 1000 * (np.array(cells["y"]) == "c2")

    result = trained(cells, pipeline=FOREST, time="t")

    assert result.report.validation.scheme == "time"
    assert result.model.predict({"a": [0.0, 4.0, 9.0], "b": [0.0] * 3}).tolist() == [
        "c0",
        "c1",
        "c2",
    ]


def test_blocks_of_space_are_even_boxes_that_do_not_overlap():
    points = np.random.default_rng(0).random((640, 2))

    blocks = spatial_blocks(points, 4)

    assert np.bincount(blocks).tolist() == [40] * 16
    for block in range(16):
        own = points[blocks == block]
        assert ((own.min(axis=0) <= points) & (points <= own.max(axis=0))).all(axis=1).sum() == 40


def test_a_place_cannot_be_recognized_by_its_neighbours():
    rng = np.random.default_rng(0)
    sites = np.arange(200).repeat(5)
    cells = {name: rng.random(200)[sites] + rng.normal(0, 1e-3, 1000) for name in ("east", "north")}
    cells["y"] = sites % 5 == 0

    assert auc(trained(cells, pipeline=FOREST, validation="shuffled")) > 0.95
    assert auc(trained(cells, pipeline=FOREST, coordinates=["east", "north"])) < 0.62


def test_rows_that_are_equal_by_chance_are_not_copies():
    rng = np.random.default_rng(0)
    fine = rng.normal(size=(100, 3))

    assert copy_units(rng.integers(3, size=(500, 3)).astype(float)) is None
    assert copy_units(fine) is None
    assert copy_units(fine[[*range(100), 7, 3, 7]]).tolist() == [*range(100), 7, 3, 7]


def test_rows_without_a_time_are_left_out_aloud():
    cells = columns(100, 30) | {"t": [None, *range(129)]}

    report = trained(cells, pipeline=LINEAR, time="t").report

    assert report.n_rows == 129
    assert [each["column"] for each in fields(report.warnings, "rows_unusable")] == ["t"]
