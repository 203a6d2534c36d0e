import re

import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.profile.planted import CASES, judge, plant
from counterpoise.profile import ProfileSpec, profile
from counterpoise.profile.measures.disjuncts import error_concentration
from counterpoise.tables import as_table
from tests.fixtures.tables import rare_table


def disjuncts(frame):
    return profile(as_table(frame), ProfileSpec(target="target")).small_disjuncts


def matching_rows(frame, rule):
    """Run a rule's own words as SQL."""
    sql = re.sub(r"(\S+) <= (\w+) <= (\S+)", r"\2 between \1 and \3", rule)
    sql = re.sub(r"\((\w+) (.*?) or missing\)", r"(\1 \2 or \1 is null)", sql)
    sql = re.sub(r" is (?!null)(\w+)", r" = '\1'", sql.replace("is missing", "is null"))
    return set(frame.with_row_index("n", 1).sql(f"select n from self where {sql}")["n"])


def test_error_concentration_equals_the_worked_value():
    sizes = np.array([1, 1, 2, 2, 3, 3])
    is_wrong, counts = np.array([False, True] * 3), np.array([10.0, 6, 30, 3, 60, 1])

    assert error_concentration(sizes, is_wrong, counts) == pytest.approx(0.65)
    assert error_concentration(sizes, np.zeros(6, bool), counts) is None


@pytest.mark.parametrize("case", [name for name in CASES if "30,000" not in name])
def test_planted_disjuncts_and_flips_are_found_and_told_apart(case):
    scores = np.mean([judge(plant(seed, **CASES[case])) for seed in (0, 1)], axis=0)

    assert min(scores[:2]) >= 0.8
    assert min(scores[2:]) >= 0.7


@pytest.mark.parametrize("rare_share", [0.02, 0.1, 0.3])
def test_random_labels_hold_next_to_no_disjunct(rare_share):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < rare_share

    found = disjuncts(pl.DataFrame(rng.normal(size=(2000, 5))).with_columns(target=y))

    assert sum(len(candidate.rows) for candidate in found.candidates) <= 0.02 * y.sum()


@pytest.mark.parametrize("width", [2, 4, 8])
def test_one_slanted_region_is_not_cut_into_disjuncts(width):
    rng = np.random.default_rng(width)
    X = rng.normal(size=(2000, width))
    y = X[:, 0] + X[:, 1] + rng.normal(size=2000) / 2 > 2.3

    found = disjuncts(pl.DataFrame(X).with_columns(target=y))

    assert sum(len(candidate.rows) for candidate in found.candidates) <= 0.1 * y.sum()


def test_a_rule_as_written_selects_its_rows_and_as_many_as_it_says():
    frame = plant(0, width=3, size=8).frame

    candidates = disjuncts(frame).candidates

    assert len(candidates) >= 5
    for candidate in candidates:
        rows = matching_rows(frame, candidate.rule)
        assert rows >= set(candidate.rows)
        assert len(rows) == candidate.n_matching
        assert frame["target"].gather([row - 1 for row in rows]).mean() == candidate.precision


def test_a_rule_names_categories_and_gaps():
    rng = np.random.default_rng(0)
    plan, age = rng.choice(["basic", "plus", "trial"], 1500), rng.normal(40, 10, 1500)
    spend = rng.normal(size=1500)
    age[:40] = np.nan
    y = (spend > 1.4) | (np.isnan(age) & (plan == "trial"))
    frame = pl.DataFrame({"plan": plan, "age": age, "spend": spend, "target": y}).fill_nan(None)

    rules = [set(found.rule.split(" and ")) for found in disjuncts(frame).candidates]

    assert {"age is missing", "plan is trial"} in rules


def test_the_share_in_small_leaves_agrees_with_scikit_learn_trees():
    X, y = rare_table(4000, 10, rare_share=0.1)
    is_small = np.zeros(len(y), bool)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        tree = DecisionTreeClassifier(criterion="entropy", random_state=0).fit(X[train], y[train])
        is_small[test] = tree.tree_.n_node_samples[tree.apply(X[test])] <= 5

    share = disjuncts(pl.DataFrame(X).with_columns(target=y)).share

    assert share == pytest.approx(is_small[y == 1].mean(), abs=0.06)


def test_subclusters_have_the_planted_sizes():
    rng = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [9, 0], [0, 9], [-9, -9]], [900, 60, 30, 10], axis=0)
    frame = pl.DataFrame(rng.normal(centres, 0.5)).with_columns(target=np.arange(1000) >= 900)

    clumps = disjuncts(frame).subclusters["true"]

    assert (clumps.sizes, clumps.size_ratio) == ([60, 30, 10], 6)
