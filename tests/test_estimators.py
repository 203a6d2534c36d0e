import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from counterpoise import CounterpoiseClassifier, CounterpoiseRegressor

LINEAR, TREE = ({"learner": {"name": name}} for name in ("linear", "decision_tree"))
# scikit-learn excuses its own estimators that cross-validate inside from the same check.
REPEATS = {"check_sample_weight_equivalence_on_dense_data": "Repeated rows fall into other folds."}


@parametrize_with_checks(
    [CounterpoiseClassifier(pipeline=LINEAR), CounterpoiseRegressor(pipeline=LINEAR)],
    expected_failed_checks=lambda _: REPEATS,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(estimator, check):
    if check.func.__name__ != "check_array_api_input":
        check(estimator)


def orders(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    amount, channel = rng.normal(size=n_rows), rng.choice(["web", "shop", "phone"], n_rows)
    risk = 2 * amount + 2 * (channel == "web") - 5
    frame = pd.DataFrame(
        {
            "amount": np.where(rng.random(n_rows) < 0.05, np.nan, amount),
            "channel": pd.Categorical(channel),
            "note": rng.choice(["left at the door", "rang twice and waited", None], n_rows),
            "born": pd.Timestamp("1960-01-01")
            + pd.to_timedelta(rng.integers(14_000, size=n_rows), "D"),
        }
    )
    return frame, np.where(rng.logistic(size=n_rows) < risk, "fraud", "legit")


def test_a_search_takes_a_mixed_frame_pickles_and_tunes_its_threshold():
    (X, y), (new, truth) = orders(1500), orders(5000, seed=1)

    fitted = CounterpoiseClassifier(learners=["linear"], time_budget_s=20).fit(X, y)

    copy = pickle.loads(pickle.dumps(fitted))
    assert_allclose(copy.predict_proba(new), fitted.predict_proba(new))
    assert_array_equal(fitted.classes_, ["fraud", "legit"])
    likeliest = fitted.classes_[fitted.predict_proba(new).argmax(axis=1)]
    tuned, plain = (f1_score(truth, at, pos_label="fraud") for at in (copy.predict(new), likeliest))
    assert tuned > plain > 0.2
    assert X.columns[fitted.feature_importances_.argmax()] == "amount"


def test_cross_validation_really_refits():
    X, y = orders(600)
    noise = np.random.default_rng(1).permutation(y)
    forest = CounterpoiseClassifier(pipeline={"learner": {"name": "extra_trees"}}).fit(X, noise)

    assert cross_val_score(forest, X, noise, cv=2, scoring="roc_auc").mean() < 0.65


def test_a_grid_search_over_a_pipeline_passes_on_weights_and_groups():
    X, y = orders(600)
    steps = make_pipeline(FunctionTransformer(), CounterpoiseClassifier())
    grid = {"counterpoiseclassifier__pipeline": [TREE, LINEAR]}
    given = {"sample_weight": np.where(y == "legit", 10.0, 1.0), "groups": np.arange(600) // 4}

    search = GridSearchCV(steps, grid, cv=2, scoring="roc_auc").fit(
        X, y, **{f"counterpoiseclassifier__{name}": values for name, values in given.items()}
    )

    best = search.best_estimator_[-1]
    assert best.pipeline == LINEAR
    assert best.report_.validation.scheme == "grouped"
    assert best.predict_proba(X)[:, 0].mean() < (y == "fraud").mean() / 2


def test_two_spellings_of_a_class_are_named():
    X, y = np.arange(60.0)[:, None], ["no", "yes", "Yes"] * 20

    with pytest.raises(ValueError, match="'Yes' and 'yes'"):
        CounterpoiseClassifier().fit(X, y)


def test_an_index_of_dates_orders_the_folds_and_is_no_feature():
    X, y = orders(1_000)
    X = X[["amount", "channel"]]
    dated = X.set_axis(pd.date_range("2024-01-01", periods=1_000, name="date"))

    search = CounterpoiseClassifier(pipeline=LINEAR).fit(dated, y)

    assert search.report_.validation.time == ["date"]
    assert_allclose(search.predict_proba(X), search.predict_proba(dated))


def test_categories_that_are_numbered_have_no_order():
    X = pd.DataFrame({0: pd.Categorical(np.arange(600) % 3), 1: np.sin(np.arange(600))})

    search = CounterpoiseClassifier(pipeline=LINEAR).fit(X, y := X[0] == 1)

    assert_array_equal(search.predict(X), y)


@pytest.mark.parametrize(("key", "name"), [("n_folds", "n_folds"), ("seed", "random_state")])
def test_a_setting_that_has_a_parameter_is_not_passed_over(key, name):
    with pytest.raises(ValueError, match=f"the parameter `{name}`"):
        CounterpoiseClassifier(settings={key: 3}).fit(*orders(200))
