import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

from benchmarks.reproductions.multiplexer import multiplexer, rates
from counterpoise.learners import UCSClassifier, XCSClassifier
from counterpoise.learners.evolved import state
from counterpoise.learners.evolved.credit import reinforce, supervise
from counterpoise.learners.evolved.discretization import fit_levels
from counterpoise.learners.evolved.evolution import evolve
from tests.fixtures.notices import codes, fields
from tests.scoring.cases import CATEGORICAL, mixed_rows

SYSTEMS = [XCSClassifier, UCSClassifier]


def covered_by(rule, X):
    covered = np.ones(len(X), dtype=bool)
    for condition in rule.conditions:
        x = X[:, condition.feature]
        meets = (condition.low < x) & (x <= condition.high)
        if condition.codes is not None:
            meets &= np.isin(x, list(condition.codes)) != condition.negated
        covered &= np.where(np.isnan(x), condition.or_missing, meets)
    return covered


def test_xcs_updates_a_rule_by_the_published_formulas():
    rules, _ = state.empty_rules(20, 1, 2)
    figures = [state.PREDICTION, state.ERROR, state.EXPERIENCE]
    rules.figures[figures, 0] = 500, 100, 11
    rules.figures[figures, 1] = 1000, 25, 11

    accuracies = [reinforce.py_func(rules, slot, 0, 0.2, 10.0) for slot in (0, 1)]

    assert_allclose(rules.figures[figures[:2], 0], [600, 160])
    assert_allclose(accuracies[1], 0.003125)


def test_ucs_weighs_a_rule_by_the_published_formula():
    rules, _ = state.empty_rules(20, 1, 2)
    rules.figures[state.EXPERIENCE, :2], rules.seen[:2, 0] = 10, (10, 8)

    assert supervise.py_func(rules, 0, 0, 1.0) == 1
    assert supervise.py_func(rules, 1, 0, 1.0) == pytest.approx(0.01085, abs=1e-5)
    assert supervise.py_func(rules, 0, 1, 1.0) == 0


@pytest.mark.parametrize(("imbalance", "least_blank"), [(64, 0), (128, 0.8)])
def test_standard_xcs_loses_the_rare_class_and_then_blank_rules_take_over(imbalance, least_blank):
    learner = XCSClassifier(mode="standard", tolerance=1, steps=300_000)

    tp_rate, tn_rate, blank_share = rates(learner, imbalance, 0)

    assert tp_rate < 0.4
    assert tn_rate == 1
    assert blank_share >= least_blank


@pytest.mark.parametrize(
    "learner", [XCSClassifier(mode="tuned"), XCSClassifier(), UCSClassifier()], ids=str
)
def test_the_other_modes_keep_the_rare_class_at_64_to_1(learner):
    tp_rate, tn_rate, _ = rates(learner, 64, 0)

    assert tp_rate >= 0.98
    assert tn_rate == 1


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_multiplexer_reads_as_flawless_rules_that_cover_it(system):
    X, y = multiplexer()

    rules = system(size=800, steps=40_000, random_state=0).fit(X, y).export().rules()

    assert len(rules) <= 20
    assert {len(rule.conditions) for rule in rules} == {4}
    assert all((y[covered_by(rule, X)] == rule.prediction).all() for rule in rules)
    assert np.any([covered_by(rule, X) for rule in rules], axis=0).all()


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_rules_counts_can_be_checked_on_the_table(system):
    X, y = mixed_rows("multiclass", 600)
    learner = system(steps=10_000, categorical=CATEGORICAL, random_state=0)

    rules = learner.fit(X, y).export().rules()

    assert {rule.prediction for rule in rules} == set(y)
    for rule in rules:
        assert_array_equal(np.bincount(y[covered_by(rule, X)], minlength=y.max() + 1), rule.counts)


@pytest.mark.parametrize("system", SYSTEMS)
def test_intervals_categories_and_gaps_each_make_a_class(system):
    def table(seed):
        rng = np.random.default_rng(seed)
        X = np.column_stack(
            [rng.lognormal(size=2000), rng.integers(6, size=2000), rng.random(2000)]
        )
        X[rng.random(2000) < 0.1, 2] = np.nan
        is_between = (X[:, 0] > 1) & (X[:, 0] < 2)
        return X, np.select([np.isnan(X[:, 2]), np.isin(X[:, 1], (1, 4)), is_between], [1, 2, 3])

    learner = system(steps=60_000, categorical=[1], random_state=0).fit(*table(0))

    assert learner.score(*table(1)) > 0.97


@pytest.mark.parametrize("is_supervised", [False, True])
def test_the_bit_index_and_the_counters_agree_with_the_rules(is_supervised):
    X, y = mixed_rows("multiclass")
    levels = fit_levels(X, y, CATEGORICAL)
    rows, (rules, scratch) = levels.of(X), state.empty_rules(125, X.shape[1], y.max() + 1)
    settings = state.EvolutionSettings(
        is_supervised, True, is_supervised, 125, 0.3, 0.3, 1.0, 100.0
    )
    drawn = np.random.default_rng(0).integers(len(y), size=5000)

    evolve(rules, scratch, state.alphabet_of(levels, rows), settings, rows, y, drawn, 0)

    copies = rules.figures[state.NUMEROSITY]
    live = np.flatnonzero(copies)
    assert copies.sum() == rules.status[state.COPIES] == 125
    assert len(live) == rules.status[state.N_RULES]
    assert not (rules.allowed & ~levels.anything).any()
    indexed = rules.by_level[:, :, live // 64] >> live % 64 & 1
    assert_array_equal(indexed, rules.allowed[live].T[:, None] >> np.arange(64)[:, None] & 1)


def test_the_stored_vote_is_the_fitness_weighted_prediction_of_the_matching_rules():
    X, y = mixed_rows("multiclass")
    model = XCSClassifier(steps=5000, categorical=CATEGORICAL, random_state=0).fit(X, y).export()

    matches = (model.allowed >> model.levels.of(X)[:, None].astype(int) & 1).all(axis=2)

    scores = matches @ model.votes / (matches @ model.weights)
    assert_allclose(model.predict(X), scores / scores.sum(axis=1, keepdims=True), atol=1e-3)


def test_steps_follow_the_imbalance_and_stop_when_time_is_up():
    X, y = multiplexer()

    learner = XCSClassifier(max_seconds=0).fit(X, y, np.where(y, 0.01, 1.0))

    assert learner.n_steps_ < 10_000
    assert codes(learner.warnings_) == ["fit_stopped"]
    assert "4,000,000" in learner.warnings_[0]


def test_rules_on_text_ask_for_the_telling_word():
    rng = np.random.default_rng(0)
    words = (rng.random((600, 400)) < 0.05) * rng.random((600, 400))
    y = words[:, 321] > 0

    learner = UCSClassifier(steps=30_000, random_state=0).fit(csr_array(words), y)

    (condition,) = learner.export().rules()[0].conditions
    assert (condition.feature, condition.low, condition.high) == (321, 0, np.inf)
    assert fields(learner.warnings_, "features_limited") == [{"n_features": 100}]


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_corner_under_an_overgeneral_rule_still_gets_its_own(seed):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(18, 70, 2000), rng.integers(3, size=2000)])
    y = (X[:, 0] < 30) & (X[:, 1] == 0)

    learner = XCSClassifier(steps=150_000, categorical=[1], random_state=seed).fit(X, y)

    assert learner.score(X, y) == 1
    assert learner.export().rules()[0].counts == [0, y.sum()]
