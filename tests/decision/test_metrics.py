import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from counterpoise.decision import CLASS_METRICS, DEFAULT_RULE, Threshold, evaluate, resolve, score
from counterpoise.decision.evaluation import cross_fitted_labels, evaluate_classes
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import AlertRate, MinRecall
from tests.decision.draws import DISTANCE, binary, held, multiclass, truth


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def reference(rows, labels, positive):
    y, chances, weights = rows.y, rows.predictions, {"sample_weight": rows.weights}
    scored = [positive] if chances.shape[1] == 2 else range(chances.shape[1])
    recalls = sk.recall_score(y, labels, average=None, **weights)

    def mean(metric, of):
        return np.mean([metric(y == code, of(code), **weights) for code in scored])

    return {
        "average_precision": mean(sk.average_precision_score, lambda code: chances[:, code]),
        "roc_auc": mean(sk.roc_auc_score, lambda code: chances[:, code]),
        "precision": mean(sk.precision_score, lambda code: labels == code),
        "recall": mean(sk.recall_score, lambda code: labels == code),
        "specificity": np.mean([sk.recall_score(y != k, labels != k, **weights) for k in scored]),
        "f1": mean(sk.f1_score, lambda code: labels == code),
        "g_mean": stats.gmean(recalls),
        "mcc": sk.matthews_corrcoef(y, labels, **weights),
        "balanced_accuracy": sk.balanced_accuracy_score(y, labels, **weights),
        "brier": sk.brier_score_loss(y, chances, **weights),
        "log_loss": sk.log_loss(y, chances, **weights),
    }


@pytest.mark.parametrize(("n_classes", "positive"), [(2, 1), (2, 0), (3, 2)])
def test_every_metric_matches_scikit_learn_with_weights_and_ties(n_classes, positive, rng):
    rows = binary(60, rng) if n_classes == 2 else multiclass(600, rng)
    coarse = rows.predictions.round(1) + 0.01
    rows = held(rows.y, coarse / coarse.sum(axis=1, keepdims=True), rng.integers(0, 4, 600))
    rule = Threshold(value=0.3)
    expected = reference(rows, resolve(rule, rows, positive).decide(rows.predictions), positive)

    found = evaluate(rows, rule, positive)

    assert {name: found[name].value for name in CLASS_METRICS} == pytest.approx(expected)
    assert all(each.low < each.value <= each.high for each in found.values())
    for name in ("average_precision", "roc_auc", "brier", "log_loss"):
        quick = score(name, rows.y, rows.predictions, rows.weights, positive)
        assert quick == pytest.approx(expected[name])


def test_each_classs_figures_match_scikit_learn(rng):
    rows, rule = multiclass(600, rng), Threshold(value=0.3)
    rows = held(rows.y, rows.predictions, rng.integers(1, 4, 600))
    labels = resolve(rule, rows, 2).decide(rows.predictions)
    *expected, _ = sk.precision_recall_fscore_support(rows.y, labels, sample_weight=rows.weights)
    ranked = sk.average_precision_score(
        np.eye(3)[rows.y], rows.predictions, average=None, sample_weight=rows.weights
    )

    found = evaluate_classes(rows, rule, 2, ["a", "b", "c"])

    values = [[c.precision, c.recall, c.f1, c.average_precision] for c in found]
    assert (
        pytest.approx(np.array([*expected, ranked]))
        == np.array([[each.value for each in row] for row in values]).T
    )
    assert [c.n_rows for c in found] == np.bincount(rows.y).tolist()


def test_a_class_that_is_absent_or_never_predicted_has_null_figures_with_a_reason():
    rows = held([0] * 30 + [1] * 5, np.tile([0.9, 0.05, 0.05], (35, 1)))

    _, missed, absent = evaluate_classes(rows, Threshold(value=0.5), 1, ["a", "b", "c"])

    assert (missed.recall.value, missed.precision.value) == (0, None)
    assert "labelled 'b'" in missed.precision.reason
    assert (absent.n_rows, absent.recall.reason) == (0, "No held-out row is 'c'.")


def test_the_quick_score_of_labels_is_that_of_the_best_threshold(rng):
    rows = binary(8, rng)
    cuts = [rows.predictions[:, 1] >= at for at in rows.predictions[rows.y == 1, 1]]

    for name, metric in (("f1", sk.f1_score), ("mcc", sk.matthews_corrcoef)):
        best = max(metric(rows.y, flagged) for flagged in cuts)
        assert score(name, rows.y, rows.predictions) == pytest.approx(best)


@pytest.mark.parametrize(("n_rare", "copies"), [(20, 1), (100, 1), (40, 6)])
def test_intervals_cover_the_truth_without_being_idle(n_rare, copies, rng):
    large = binary(50_000, rng)
    exact = {m: score(m, large.y, large.predictions) for m in ("average_precision", "brier")}
    exact["roc_auc"] = stats.norm.cdf(DISTANCE / np.sqrt(2))
    covered = []
    for _ in range(300):
        rows = binary(n_rare, rng, copies)
        true, found = exact | truth(resolve(DEFAULT_RULE, rows, 1).threshold), evaluate(rows)
        covered.append([found[name].low <= true[name] <= found[name].high for name in true])

    assert np.mean(covered, axis=0).min() >= 0.9
    assert np.mean(covered) < 0.985


@pytest.mark.parametrize(
    ("n_hits", "n_rare", "within"), [(40, 50, 0.01), (2, 3, 0.12), (8, 10, 0.06)]
)
def test_the_interval_of_a_plain_share_is_close_to_wilsons(n_hits, n_rare, within):
    rows = held([1] * n_rare + [0] * 500, [0.9] * n_hits + [0.1] * (500 + n_rare - n_hits))
    wilson = stats.binomtest(n_hits, n_rare).proportion_ci(method="wilson")

    found = evaluate(rows, Threshold(value=0.5))["recall"]

    assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=within)


def test_a_g_mean_of_0_may_be_as_high_as_the_recalls_of_the_missed_classes_allow():
    rows = held([0] * 200 + [1] * 20 + [2] * 20, np.tile([0.9, 0.05, 0.05], (240, 1)))
    missed = stats.binomtest(0, 20).proportion_ci(method="wilson").high

    found = evaluate(rows, Threshold(value=0.5))["g_mean"]

    assert (found.value, found.low) == (0, 0)
    assert found.high == pytest.approx(missed ** (2 / 3), abs=0.02)


def test_a_flawless_score_on_few_rows_is_not_certain():
    found = evaluate(held([1] * 10 + [0] * 90, [0.9] * 10 + [0.1] * 90))

    for name in ("average_precision", "roc_auc", "recall", "precision", "f1"):
        assert found[name].value == pytest.approx(1)
        assert 0.55 < found[name].low < 0.9


def test_a_folds_own_rows_have_no_say_in_its_threshold(rng):
    rows = binary(100, rng)
    in_first = rows.folds == 0
    flipped = held(np.where(in_first, 1 - rows.y, rows.y), rows.predictions)

    before, after = (
        cross_fitted_labels(ReweightedRows.of(each, 1), each.folds, MinRecall(value=0.5))
        for each in (rows, flipped)
    )

    assert (before == after)[in_first].all()
    assert (before != after)[~in_first].any()


def test_noise_reads_as_chance(rng):
    found = evaluate(held((rng.random(3000) < 0.05).astype(int), rng.uniform(0.04, 0.06, 3000)))

    assert found["roc_auc"].low < 0.5 < found["roc_auc"].high
    assert found["mcc"].low < 0 < found["mcc"].high


def test_undefined_metrics_are_null_with_a_reason(rng):
    one_class = evaluate(held([0] * 20, rng.random(20)))
    silent = evaluate(binary(20, rng), AlertRate(value=0))
    too_few = evaluate(held([1] * 14 + [0] * 50, rng.random(64)), MinRecall(value=0.8))

    assert [name for name in one_class if one_class[name].value] == ["brier", "log_loss"]
    assert "one class" in one_class["roc_auc"].reason
    assert (silent["precision"].value, silent["mcc"].value, silent["recall"].value) == (
        None,
        None,
        0,
    )
    assert "No held-out row was labelled 1" in silent["precision"].reason
    assert too_few["recall"].value is None
    assert "needs 14 positive rows" in too_few["recall"].reason


def test_a_class_without_held_out_rows_is_left_out_and_named(rng):
    rows = multiclass(400, rng)
    rows = held(rows.y[rows.y < 2], rows.predictions[rows.y < 2])
    expected = [sk.roc_auc_score(rows.y == code, rows.predictions[:, code]) for code in (0, 1)]

    found = evaluate(rows, DEFAULT_RULE, 2, ["a", "b", "c"])["roc_auc"]

    assert found.value == pytest.approx(np.mean(expected))
    assert "'c'" in found.reason
