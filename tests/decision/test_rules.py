import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn.metrics import f1_score, precision_recall_curve, recall_score

from counterpoise.decision import curve, parse_rule, resolve
from counterpoise.errors import DamagedModelError, InputError
from counterpoise.scoring import Policy
from tests.decision.draws import binary, held, multiclass, truth
from tests.fixtures.notices import fields

THRESHOLDS = np.linspace(0.005, 0.995, 199)
RULES = [
    {},
    {"rule": "threshold", "value": 0.3},
    {"rule": "g_mean"},
    {"rule": "min_recall", "value": 0.7},
    {"rule": "min_precision", "value": 0.3},
    {"rule": "alert_rate", "value": 0.1},
    {"rule": "cost", "false_positive": 1, "false_negative": 4},
]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def policy(held_out, positive=1, classes=None, **rule):
    return resolve(parse_rule(rule), held_out, positive, classes)


def labels(policy, held_out):
    return policy.decide(policy.adjust(held_out.predictions))


@pytest.mark.parametrize(("rule", "metric"), [("f_beta", "f1"), ("g_mean", "g_mean")])
def test_twenty_rare_rows_give_nearly_the_best_threshold_for_new_rows(rule, metric, rng):
    reached = [truth(policy(binary(20, rng), rule=rule).threshold)[metric] for _ in range(50)]

    assert np.mean(reached) > truth(THRESHOLDS)[metric].max() - 0.003


def test_a_larger_beta_finds_the_best_threshold_for_its_own_score(rng):
    rates = truth(THRESHOLDS)
    f3 = 10 * rates["precision"] * rates["recall"] / (9 * rates["precision"] + rates["recall"])

    found = policy(binary(5000, rng), beta=3).threshold

    assert found == pytest.approx(THRESHOLDS[f3.argmax()], abs=0.006)


@pytest.mark.parametrize("n_rare", [20, 100, 1000])
@pytest.mark.parametrize(("metric", "value"), [("recall", 0.8), ("precision", 0.5)])
def test_guarantees_hold_at_their_confidence_and_not_far_above(metric, value, n_rare, rng):
    reached = []
    for _ in range(500):
        try:
            found = policy(binary(n_rare, rng), rule=f"min_{metric}", value=value, confidence=0.9)
        except InputError:
            continue
        reached.append(truth(found.threshold)[metric])

    assert len(reached) > 450
    assert 0.02 < np.mean(np.array(reached) < value) < 0.13


@pytest.mark.parametrize(("metric", "value"), [("recall", 0.8), ("precision", 0.5)])
def test_guarantees_count_a_group_of_copies_as_one_row(metric, value, rng):
    rule = {"rule": f"min_{metric}", "value": value, "confidence": 0.9}

    reached = [truth(policy(binary(60, rng, 8), **rule).threshold)[metric] for _ in range(200)]

    assert np.mean(np.array(reached) < value) < 0.14


@pytest.mark.parametrize("n_positive", [14, 30, 200, 3000])
def test_min_recall_takes_the_highest_score_that_the_binomial_allows(n_positive, rng):
    scores = np.sort(rng.random(n_positive))
    rows = held([0] + [1] * n_positive, [0.0, *scores])
    n_missed = np.flatnonzero(stats.binom.cdf(np.arange(n_positive), n_positive, 0.2) <= 0.05)[-1]

    found = policy(rows, rule="min_recall", value=0.8, confidence=0.95)

    assert found.threshold == pytest.approx(scores[n_missed])


def test_a_guarantee_that_the_rows_cannot_support_says_what_they_can(rng):
    rows = held([0] * 90 + [1] * 10, rng.random(100))

    with pytest.raises(InputError, match=r"needs 59 positive rows.*up to 0\.741"):
        policy(rows, rule="min_recall", value=0.95)
    with pytest.raises(InputError, match=r"cannot show a precision of 0\.9"):
        policy(rows, rule="min_precision", value=0.9)


def test_alert_rate_flags_that_share_and_says_when_ties_prevent_it(rng):
    rows = binary(100, rng)
    tied = held([0, 0, 0, 1] * 5, [0.1, 0.1, 0.6, 0.6] * 5)

    assert labels(policy(rows, rule="alert_rate", value=0.07), rows).sum() == 70
    assert fields(policy(tied, rule="alert_rate", value=0.2).warnings, "alert_rate_missed") == [
        {"rate": 0}
    ]


def test_costs_give_the_bayes_threshold_in_every_spelling(rng):
    rows, classes = binary(20, rng), ["no", "yes"]
    spellings = [
        {"false_positive": 1, "false_negative": 9},
        {"matrix": [[0, 1], [9, 0]]},
        {"matrix": [[-1, 0], [4, -5]]},
        {"matrix": {"YES": {"no": 9}}},
    ]

    for costs in spellings:
        assert policy(rows, 1, classes, rule="cost", **costs).threshold == pytest.approx(0.1)


def test_a_cost_matrix_picks_the_least_expected_cost_of_many_classes(rng):
    rows, costs = multiclass(500, rng), rng.random((3, 3)) * (1 - np.eye(3)) * [[1], [5], [9]]
    expected = [min(range(3), key=lambda k: p @ costs[:, k]) for p in rows.predictions]

    assert_array_equal(labels(policy(rows, rule="cost", matrix=costs.tolist()), rows), expected)


def test_many_classes_get_a_better_macro_score_than_any_simple_tilt(rng):
    rows, new = multiclass(3000, rng), multiclass(60_000, rng)
    shares = np.bincount(new.y) / len(new.y)
    tilted = [(new.predictions / shares**power).argmax(axis=1) for power in (0, 0.3, 0.6, 1)]
    scores = {
        "f_beta": lambda found: f1_score(new.y, found, average="macro"),
        "g_mean": lambda found: stats.gmean(recall_score(new.y, found, average=None)),
    }

    for rule, score in scores.items():
        assert score(labels(policy(rows, 2, rule=rule), new)) > max(map(score, tilted)) - 0.002


def test_a_threshold_on_one_of_many_classes_leaves_the_rest_to_the_likeliest():
    found = Policy(3, 2, threshold=0.2)
    rows = np.array([[0.7, 0.1, 0.2], [0.3, 0.6, 0.1], [0.5, 0.4, 0.1]])

    assert found.decide(rows).tolist() == [2, 1, 0]


def test_prevalence_corrects_probabilities_by_bayes_rule():
    found = policy(held([0, 1] * 5, [0.2, 0.8] * 5), rule="threshold", value=0.5, prevalence=0.01)

    assert found.adjust(np.array([[0.2, 0.8]]))[0, 1] == pytest.approx(0.0388, abs=1e-4)


def test_rules_hold_in_traffic_of_the_stated_prevalence(rng):
    rows, new = binary(20_000, rng), binary(20_000, rng)
    kept = (new.y == 0) | (rng.random(len(new.y)) < 0.02 / 0.98 * 9)
    traffic = held(new.y[kept], new.predictions[kept])

    alerts = labels(policy(rows, rule="alert_rate", value=0.05, prevalence=0.02), traffic)
    precise = labels(policy(rows, rule="min_precision", value=0.6, prevalence=0.02), traffic)

    assert alerts.mean() == pytest.approx(0.05, abs=0.004)
    assert traffic.y[precise == 1].mean() == pytest.approx(0.62, abs=0.04)


def test_prevalence_by_label_sets_the_mean_probabilities(rng):
    rows = multiclass(40_000, rng)
    found = policy(rows, 2, ["a", "b", "c"], prevalence={"b": 0.3})

    means = np.average(found.adjust(rows.predictions), axis=0, weights=found.shift[rows.y])

    assert_allclose(means, [0.7 * 0.85 / 0.9, 0.3, 0.7 * 0.05 / 0.9], atol=0.01)


@pytest.mark.parametrize("rule", RULES)
def test_no_rule_hangs_on_the_order_of_classes_or_the_unit_of_weights(rule, rng):
    rows = binary(200, rng)
    weights = rng.integers(0, 4, len(rows.y))
    mirrored = held(1 - rows.y, rows.predictions[:, ::-1], weights * 1e-3)
    rows = held(rows.y, rows.predictions, weights)

    assert_array_equal(
        labels(policy(rows, **rule), rows), 1 - labels(policy(mirrored, 0, **rule), mirrored)
    )


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_serves_many_classes_at_another_prevalence(rule, rng):
    rows = multiclass(2000, rng)

    assert set(labels(policy(rows, 2, prevalence=0.08, **rule), rows)) == {0, 1, 2}


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"rule": "best"}, "min_recall"),
        ({"rule": "threshold", "value": 1.5}, "'value'"),
        ({"betta": 2}, "'betta'"),
        ({"rule": "cost", "false_positive": 1}, "both false_positive and false_negative"),
        ({"rule": "cost", "matrix": [[0, 1]]}, "2 rows of 2 costs"),
        ({"prevalence": {"maybe": 0.1}}, "'maybe', which is no class"),
        ({"prevalence": {"0": 0.5, "1": 0.1}}, "add up to 0.6"),
        ({"level": 3}, "`level` is for regression"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(rule, message, rng):
    with pytest.raises(InputError, match=message):
        policy(binary(20, rng), **rule)


def test_few_positives_are_a_warning(rng):
    warnings = policy(held([0] * 38 + [1] * 2, rng.random(40))).warnings
    assert fields(warnings, "decision_uncertain") == [{"n_rows": 2}]


def test_the_curve_matches_scikit_learn_and_thins_to_a_limit(rng):
    rows = binary(30, rng)
    rows = held(rows.y, rows.predictions[:, 1].round(2), rng.random(len(rows.y)))
    precision, recall, thresholds = precision_recall_curve(
        rows.y, rows.predictions[:, 1], sample_weight=rows.weights
    )

    found = curve(rows, 1)

    assert_allclose(
        [found.precision, found.recall, found.thresholds], [precision[:-1], recall[:-1], thresholds]
    )
    assert 300 < len(curve(binary(1000, rng), 1).thresholds) <= 500


def test_a_stored_policy_is_checked():
    with pytest.raises(DamagedModelError, match="costs"):
        Policy(3, 0, costs=np.ones((2, 2)))


def test_deciding_imports_no_learning_library():
    code = "import sys, counterpoise.decision; print({'sklearn', 'scipy.special'} & {*sys.modules})"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
