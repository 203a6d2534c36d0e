"""A table of identifiers is read as one, and searched as one."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from counterpoise.scoring import Model
from counterpoise.search.categories import (
    COMBINED,
    affordable_folds,
    suits_category_learners,
    with_categories,
)
from counterpoise.search.classification.portfolio import CORE
from counterpoise.search.request import read_problem
from counterpoise.tables import Encoder, as_table
from counterpoise.validation.groups_and_times import GroupsAndTimes
from tests.search.cases import auc, spec, trained
from tests.validation.test_structure import structure_of

BOOSTER = {"name": "category_boosting", "params": {"n_estimators": 30, "learning_rate": 0.2}}


def requests(seed, n_rows=4_000):
    """Managers of very unlike numbers of rows, whose teams are alike and whose habits differ."""
    world, rng = np.random.default_rng(0), np.random.default_rng(seed)
    shares = world.lognormal(sigma=1.3, size=600)
    who = rng.choice(600, n_rows, p=shares / shares.sum())
    risk = 2.5 * world.normal(size=600)[who] - 3
    return pl.DataFrame(
        {
            "approver": world.choice(10**6, 600, replace=False)[who],
            "team": world.normal(size=600)[who] + rng.normal(0, 0.05, n_rows),
            "y": rng.logistic(size=n_rows) < risk,
        }
    )


def test_scattered_numbers_that_name_things_are_categories_whose_report_holds():
    result, later = trained(requests(1), pipeline={"learner": BOOSTER}, n_folds=3), requests(2)
    model = Model.from_bytes(result.model.to_bytes())

    found = roc_auc_score(later["y"], model.predict_proba(later)[:, 1])

    assert result.report.validation.scheme == "stratified"
    assert len(model.encoder.categories(0)) == requests(1)["approver"].n_unique()
    assert "'approver'" in result.report.validation.reason
    (subject,) = result.report.validation.subjects
    assert subject.column == "approver" and subject.new < subject.known
    assert found > 0.8
    assert auc(result) == pytest.approx(found, abs=0.04)


def test_the_same_rows_listed_by_their_identifier_are_tested_on_new_ones():
    assert (
        structure_of(requests(1).sort(pl.col("approver") % 997, "approver")).holdout.group
        == "approver"
    )


@pytest.mark.parametrize("resampler", ["none", "random_over"])
def test_identifiers_of_noise_read_as_chance(resampler):
    rng = np.random.default_rng(0)
    cells = {name: [f"k{n}" for n in rng.integers(300, size=2_000)] for name in "abc"}
    pipeline = {"resampler": {"name": resampler}, "learner": BOOSTER}

    result = trained(cells | {"y": rng.random(2_000) < 0.2}, pipeline=pipeline, n_folds=3)

    assert auc(result) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("is_duplicated", [True, False])
def test_equal_rows_are_copies_unless_their_targets_disagree(is_duplicated):
    rng = np.random.default_rng(0)
    rows = pl.DataFrame({"x": rng.normal(size=1_000), "z": rng.normal(size=1_000)})
    rows = rows.with_columns(y=np.arange(1_000) < 100)
    twins = rows[:100].with_columns(y=is_duplicated)

    found = structure_of(pl.concat([rows, twins]).sample(fraction=1, shuffle=True, seed=0))

    assert (found.groups_and_times.group_ids is not None) == is_duplicated


def test_the_category_suits_category_learners_only_where_a_category_has_many_values():
    X = np.column_stack([np.arange(500) % 5, np.arange(500) % 200]).astype(float)

    on_log = suits_category_learners(GroupsAndTimes(times=np.arange(500.0)), 2)

    assert with_categories(CORE, X, [0], "classification") == CORE
    assert with_categories(CORE, X, [0, 1], "classification")[0] == COMBINED
    assert COMBINED not in with_categories(CORE, X, [0, 1], "classification", on_log)


def test_a_short_budget_tests_fewer_folds_but_enough_rare_rows():
    table, problem = read_problem(as_table(requests(1)), spec())
    structure = structure_of(requests(1))

    short, long = (
        affordable_folds(table, structure, problem, spec(time_budget_s=s)) for s in (0.5, 60)
    )

    assert short < 5 <= long
    assert short * problem.y.sum() / 5 >= 300


@pytest.mark.parametrize("learner", [BOOSTER, {"name": "linear"}])
def test_a_new_value_is_not_taken_for_a_missing_one(learner):
    rng = np.random.default_rng(0)
    is_missing = rng.random(1_500) < 0.7
    shops = [None if gone else f"shop {rng.integers(300)}" for gone in is_missing]
    cells = {"shop": shops, "y": rng.random(1_500) < np.where(is_missing, 0.01, 0.5)}
    model = trained(cells, pipeline={"learner": learner}, n_folds=2).model
    rows = [{"shop": None}, {"shop": "opened today"}]

    missing, new = Model.from_bytes(model.to_bytes()).predict_proba(rows)[:, 1]

    assert missing < 0.05 < 0.25 < new
    assert model.reasons(rows)[1][0].value == "opened today"


def test_every_value_of_a_very_large_category_has_a_code():
    frame = pl.DataFrame({"product": [f"p{number}" for number in range(12_000)] * 2})

    codes = Encoder.fit(as_table(frame)).transform(frame)

    assert len(np.unique(codes)) == 12_000 and not np.isnan(codes).any()
