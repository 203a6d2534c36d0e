"""What every learner in the catalogue promises."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.utils.estimator_checks import estimator_checks_generator

from counterpoise import catalogue
from counterpoise.errors import ClassTooSmallError
from counterpoise.scoring.storage.archive import read_archive, write_archive
from tests.scoring.cases import CATEGORICAL, TARGETS, mixed_rows

QUICK = {"effort": 0.25, "n_estimators": 12, "learning_rate": 0.3, "n_members": 3, "steps": 2000}
LEARNERS = [method for method in catalogue.methods() if method.kind == "learner"]
CLASSIFIERS = [method for method in LEARNERS if "classification" in method.tasks]
CASES = [
    pytest.param(method, target, id=f"{method.name}-{target}")
    for method in LEARNERS
    for target in TARGETS
    if ("regression" if target == "regression" else "classification") in method.tasks
]
# Weights are relative here, and rows are sampled, binned and counted, so a weight of 2 is not
# the same as a copy. `test_weights_decide_between_rows_that_disagree` stands in for these.
WEIGHT_IS_COPY = "check_sample_weight_equivalence"


def name_of(method):
    return method.estimator.__name__


def quick(method, **context):
    settings = QUICK | {"random_state": 0} | context
    return method.estimator(**{k: v for k, v in settings.items() if k in method.signature})


def outputs_of(learner, X):
    return learner.predict_proba(X) if hasattr(learner, "classes_") else learner.predict(X)[:, None]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", LEARNERS, ids=name_of)
def test_learner_passes_scikit_learns_estimator_checks(method, subtests):
    for learner, check in estimator_checks_generator(quick(method)):
        name = check.func.__name__
        if name == "check_class_weight_classifiers" and "min_samples_leaf" in method.signature:
            # Weights cannot move a leaf of one row. The check restrains scikit-learn's trees too.
            learner = quick(method, min_samples_leaf=20)
        if not name.startswith((WEIGHT_IS_COPY, "check_array_api")):
            with subtests.test(name):
                check(learner)


@pytest.mark.parametrize(
    ("method", "target", "words"),
    [
        pytest.param(*case.values, words, id=f"{case.id}-{'words' if words else 'dense'}")
        for case in CASES
        for words in (False, True)
    ],
)
def test_the_stored_form_predicts_what_the_learner_does(method, target, words):
    X, y = mixed_rows(target, words=words)
    new = mixed_rows(target, 150, seed=1, words=words)[0]
    learner = quick(method, categorical=CATEGORICAL).fit(X, y)

    stored = read_archive(write_archive({}, {"model": learner.export()}))[1]["model"]

    outputs = stored.predict(new)
    assert_allclose(outputs, outputs_of(learner, new), rtol=0, atol=1e-6)
    assert_array_equal(
        np.vstack([stored.predict(new[at : at + 1]) for at in range(9)]), outputs[:9]
    )


@pytest.mark.parametrize(("method", "target"), CASES)
def test_learner_finds_the_signal_among_gaps_and_categories(method, target):
    new, truth = mixed_rows(target, seed=1)
    learner = quick(method, categorical=CATEGORICAL, steps=10_000)

    outputs = outputs_of(learner.fit(*mixed_rows(target, 600)), new)

    if target == "regression":
        assert r2_score(truth, outputs) > 0.6
    else:
        assert roc_auc_score(truth == truth.max(), outputs[:, -1]) > 0.8


@pytest.mark.parametrize(("method", "target"), CASES)
def test_tiny_constant_empty_and_extreme_columns_give_finite_answers(method, target):
    X = np.column_stack([[1e300, -1e300, 1, 2, 3, 5e-324], np.ones(6), np.full(6, np.nan)])
    y = {"binary": [0, 0, 0, 0, 0, 1], "multiclass": [0, 0, 0, 0, 1, 2]}.get(target, [2.5] * 6)

    for rows in (X, X[:, 1:]):
        outputs = (
            quick(method).fit(rows, y).export().predict(np.vstack([rows, np.nan_to_num(-rows)]))
        )

        assert np.isfinite(outputs).all()
        assert_allclose(outputs.sum(axis=1), 2.5 if target == "regression" else 1, atol=0.2)


@pytest.mark.parametrize("method", CLASSIFIERS, ids=name_of)
def test_weights_decide_between_rows_that_disagree(method):
    X = np.repeat([[-1.0], [1.0]], 100, axis=0) + np.random.default_rng(0).normal(0, 0.01, (200, 1))
    X, y = np.vstack([X, X]), np.repeat([0, 1], 200)
    weights = np.where((X[:, 0] > 0) == y, 20.0, 1.0)

    learner = quick(method, steps=10_000).fit(X, y, sample_weight=weights)

    assert np.mean(learner.predict(X) == (X[:, 0] > 0)) > 0.85


@pytest.mark.parametrize("method", CLASSIFIERS, ids=name_of)
def test_a_single_class_is_refused(method):
    with pytest.raises(ClassTooSmallError, match="one class"):
        quick(method).fit(mixed_rows()[0], np.zeros(300, dtype=int))
