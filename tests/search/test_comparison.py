import re
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pydantic import ValidationError
from scipy import stats

from counterpoise.errors import InputError, LimitError
from counterpoise.search.comparison import CompareSpec, Comparison, Score, check_comparison, compare
from counterpoise.search.comparison.analysing import analyse
from counterpoise.search.comparison.significance import holm
from counterpoise.tables import as_table
from tests.fixtures.notices import fields
from tests.fixtures.tables import rare_table

LINEAR = {"learner": {"name": "linear"}}
ONE_NEIGHBOR = {"learner": {"name": "knn", "params": {"k": 1}}}
OVERSAMPLED = {"resampler": {"name": "random_over"}, **ONE_NEIGHBOR}


def table(seed=0, **columns):
    X, y = rare_table(200, 4, 0.15, seed)
    return as_table({f"x{at}": x for at, x in enumerate(X.T)} | {"y": y} | columns)


def spec(*pipelines, **fields):
    pipelines = list(pipelines or (LINEAR, ONE_NEIGHBOR))
    return CompareSpec(**{"target": "y", "pipelines": pipelines, "protocol": "1x2"} | fields)


def analysed(values, metric="f1", n_folds=2):
    """`values` has the shape (datasets, pipelines) or (datasets, pipelines, folds)."""
    scores = [
        Score(dataset=str(d), pipeline="abcd"[p], value=np.mean(v), folds=list(np.atleast_1d(v)))
        for d, row in enumerate(values)
        for p, v in enumerate(row)
    ]
    return analyse(metric, scores, n_folds, 0.05)


@pytest.mark.parametrize("n_datasets", [8, 30])
def test_ranks_and_tests_agree_with_scipy_among_ties(n_datasets):
    values = (np.random.default_rng(0).integers(8, size=(n_datasets, 3)) + np.arange(3)) / 16

    found = analysed(values)

    ranks = dict(zip("abc", stats.rankdata(-values, axis=1).mean(axis=0), strict=True))
    assert found.ranks == pytest.approx(ranks)
    assert list(found.ranks.values()) == sorted(found.ranks.values())
    assert found.friedman.p_value == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)
    for test in found.tests:
        gains = values[:, "abc".index(test.first)] - values[:, "abc".index(test.second)]
        assert test.p_value == pytest.approx(stats.wilcoxon(gains[gains != 0]).pvalue)
        counts = [(gains > 0).sum(), (gains == 0).sum(), (gains < 0).sum()]
        assert [test.wins, test.ties, test.losses] == counts


def test_the_signed_rank_p_value_is_the_share_of_sign_flips_as_extreme():
    gains = np.array([0.01, -0.02, 0.03, 0.04, 0.05, -0.06, 0.07, 0.08])
    leans = np.array(list(product((-1, 1), repeat=8))) @ np.arange(1, 9)

    (test,) = analysed(np.column_stack([0.5 + gains, np.full(8, 0.5)])).tests

    assert test.p_value == pytest.approx(np.mean(np.abs(leans) >= 20))


def test_holm_steps_down_and_never_reorders():
    assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_one_dataset_is_tested_over_its_folds_with_their_overlap_allowed_for():
    folds = np.random.default_rng(0).normal([[0.62], [0.6]], 0.02, (2, 10))

    (test,) = analysed([folds], n_folds=5).tests

    t = stats.ttest_rel(*folds).statistic / np.sqrt(1 + 10 / 4)
    assert (test.test, test.p_value) == ("corrected_t", pytest.approx(2 * stats.t.sf(t, 9)))


@pytest.mark.parametrize(
    ("values", "metric", "words"),
    [
        ([[0.5, 0.6 + d / 100] for d in range(6)], "f1", "'b' ranks first.*better than 'a'"),
        ([[0.5, 0.6 + d / 100] for d in range(6)], "brier", "'a' ranks first.*better than 'b'"),
        ([[0.5, 0.6 + d / 100] for d in range(5)], "f1", "could be chance.*fewer than 6 datasets"),
        ([[0.1 + 0.2, 0.3, 0.3]] * 7, "f1", "exactly the same"),
    ],
)
def test_the_verdict_claims_what_the_tests_show(values, metric, words):
    assert re.search(words, analysed(values, metric).verdict)


def test_the_unit_of_a_target_does_not_change_a_test_of_errors():
    errors = np.random.default_rng(0).uniform(1, 2, (9, 2))
    units = 10.0 ** np.arange(9)[:, None]

    plain, scaled = (analysed(values, "rmse").tests[0] for values in (errors, errors * units))

    assert plain.p_value == scaled.p_value


def test_pipelines_share_folds_and_a_seed_repeats_the_result():
    twins = spec(LINEAR | {"name": "one"}, LINEAR | {"name": "two"}, protocol="5x2")

    first, again = (compare({"t": table()}, twins) for _ in range(2))

    assert len(set(first.scores[0].folds)) == 10
    assert first.scores[0].folds == first.scores[1].folds == again.scores[0].folds
    assert Comparison.model_validate_json(first.model_dump_json()) == first


def test_a_learner_that_fits_the_shape_wins_across_tables():
    def ring(seed):
        a, b = np.random.default_rng(seed).normal(size=(2, 200))
        return as_table({"a": a, "b": b, "y": a**2 + b**2 > 3})

    heard = []
    request = spec(LINEAR, {"learner": {"name": "svm"}}, other_metrics=["f1", "log_loss"])

    found = compare(
        {str(s): ring(s) for s in range(6)}, request, lambda done, _: heard.append(done)
    )

    for analysis in (found, *found.other_metrics.values()):
        assert analysis.ranks == {"svm": 1, "linear": 2}
        assert analysis.tests[0].winner == "svm"
    assert list(found.other_metrics) == ["f1", "log_loss"]
    assert heard == sorted(heard)
    assert len(heard) == 12


def test_neither_oversampling_nor_copied_rows_leak_into_the_scores():
    rng = np.random.default_rng(0)
    noise = {"a": rng.random(400), "b": rng.random(400), "y": rng.random(400) < 0.2}
    doubled = as_table({name: np.tile(values, 2) for name, values in noise.items()})

    found = compare({"t": doubled}, spec(LINEAR, OVERSAMPLED, metric="roc_auc", protocol="1x5"))

    assert_allclose(list(found.means.values()), 0.5, atol=0.1)


def test_without_calibration_labels_are_the_learners_own():
    timid = {"learner": {"name": "linear", "params": {"C": 1e-6}}}

    own, tuned = (
        compare({"t": table()}, spec(timid, ONE_NEIGHBOR, metric="recall", calibrate=calibrate))
        for calibrate in (False, True)
    )

    assert own.means["linear"] == 0
    assert tuned.means["linear"] > 0.3


def test_a_dataset_on_which_a_pipeline_fails_is_left_out_with_the_reason():
    costed = {"learner": {"name": "svm", "params": {"costs": [1, 5]}}}
    tables = {"two": table(), "three": table(y=np.arange(200) % 3)}

    found = compare(tables, spec(LINEAR, costed))

    assert found.scores[-1].value is None
    assert "each of the 3 classes" in found.scores[-1].reason
    assert fields(found.warnings, "dataset_unranked")[0]["dataset"] == "three"
    assert found.means["linear"] == found.scores[0].value


def test_pipelines_of_the_same_methods_are_named_by_their_parameters():
    found = compare({"t": table()}, spec({"learner": {"name": "knn"}}, ONE_NEIGHBOR, OVERSAMPLED))

    assert [p.name for p in found.pipelines] == ["knn", "knn(k=1)", "random_over + knn"]


@pytest.mark.parametrize(
    ("request_", "error", "words"),
    [
        (spec(target="z"), InputError, "Dataset 't0'.*'z'"),
        (spec(LINEAR, LINEAR), InputError, "'linear' is given twice"),
        (spec(LINEAR, {"learner": {"name": "oracle"}}), InputError, "no learner 'oracle'"),
        (spec(other_metrics=["rmse"]), InputError, "for regression"),
        (spec(*[LINEAR] * 50, protocol="20x20"), LimitError, "220,000 fits"),
    ],
)
def test_a_request_that_cannot_work_is_refused_before_any_fit(request_, error, words):
    with pytest.raises(error, match=words):
        check_comparison(dict.fromkeys([f"t{at}" for at in range(11)], table()), request_)


@pytest.mark.parametrize("protocol", ["5x1", "five", "0x2", {"folds": 99}])
def test_an_impossible_protocol_is_refused(protocol):
    with pytest.raises(ValidationError, match="protocol"):
        spec(protocol=protocol)


def test_two_rare_rows_prove_nothing():
    tiny = as_table({"x": [1.0, 2, 3, 4, 5, 6], "y": [0, 0, 0, 0, 1, 1]})

    found = compare({"t": tiny}, spec(LINEAR, {"learner": {"name": "knn"}}, protocol="5x2"))

    assert found.tests[0].wins == 10
    assert found.tests[0].winner is None
    assert fields(found.warnings, "scores_uncertain") == [{"n_rows": 2}]


def test_regression_is_compared_by_sera_where_lower_is_better():
    x = np.random.default_rng(0).normal(size=300)
    curved = as_table({"x": x, "y": x**2})

    found = compare({"t": curved}, spec(protocol="1x5", other_metrics=["mae"]))

    assert (found.task, found.metric) == ("regression", "sera")
    assert found.means["knn"] < found.means["linear"]
    assert found.ranks["knn"] == 1
    assert found.other_metrics["mae"].tests[0].winner == "knn"
