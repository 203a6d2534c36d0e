import lightgbm
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble

from counterpoise.errors import InputError
from counterpoise.scoring import Average, Model, from_lightgbm, from_sklearn, wrap_lightgbm
from counterpoise.scoring.predictors.trees import layout
from tests.scoring.cases import CATEGORICAL, TARGETS, mixed_rows


def fit_booster(X, y, categorical=CATEGORICAL, **settings):
    kind = lightgbm.LGBMRegressor if y.dtype.kind == "f" else lightgbm.LGBMClassifier
    defaults = {
        "n_estimators": 21,
        "min_child_samples": 2,
        "min_data_per_group": 2,
        "cat_smooth": 1,
    }
    booster = kind(verbose=-1, n_jobs=1, **defaults | settings)
    return booster.fit(X, y, categorical_feature=categorical)


def outputs_of(fitted, X):
    return fitted.predict_proba(X) if hasattr(fitted, "classes_") else fitted.predict(X)[:, None]


def awkward_rows(X, trees, odd_values):
    """Rows whose cells lie on cut points, one step beside them, or are odd in other ways."""
    rng, nodes = np.random.default_rng(0), trees.nodes
    rows = X[rng.integers(len(X), size=700)]
    for feature in range(X.shape[1]):
        cuts = nodes.cut[(nodes.feature == feature) & (np.abs(nodes.cut) < 1e30)]
        narrow = cuts.astype(np.float32)
        beside = [np.nextafter(c, c.dtype.type(to)) for c in (cuts, narrow) for to in (-9e9, 9e9)]
        for pool, share in ((np.concatenate([cuts, narrow, *beside]), 0.5), (odd_values, 0.1)):
            chosen = np.flatnonzero(rng.random(len(rows)) < share * (len(pool) > 0))
            rows[chosen, feature] = rng.choice(pool, len(chosen))
    return rows


def assert_same_alone_and_together(trees, rows, expected):
    together = trees.predict(rows)
    assert_allclose(together, expected, rtol=0, atol=1e-9)
    assert_array_equal(np.vstack([trees.predict(row[None]) for row in rows]), together)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("num_leaves", [7, 400])
def test_boosters_agree_with_lightgbm_on_cuts_gaps_and_unseen_categories(target, num_leaves):
    X, y = mixed_rows(target, 1500)
    fitted = fit_booster(X, y, num_leaves=num_leaves)
    trees = from_lightgbm(fitted.booster_)
    rows = awkward_rows(X, trees, [np.nan, 0.0, -0.0, 1e-36, -1e-36, -1, -0.5, 45, 64, 1e9, -1e9])

    assert trees.nodes.set_size.any()
    assert_same_alone_and_together(trees, rows, outputs_of(fitted, rows))


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", ["RandomForest", "ExtraTrees"])
def test_deep_forests_agree_with_scikit_learn_on_cuts_and_gaps(name, target):
    X, y = mixed_rows(target, 2500)
    kind = getattr(ensemble, name + ("Regressor" if target == "regression" else "Classifier"))
    fitted = kind(n_estimators=5, random_state=0).fit(X, y)
    trees = from_sklearn(fitted.estimators_)
    rows = awkward_rows(X, trees, [np.nan, 0.0, 1e30, -1e30])

    assert_same_alone_and_together(trees, rows, outputs_of(fitted, rows))


def test_sets_of_thousands_of_categories_agree_with_lightgbm():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(60, size=2000) * 150, rng.normal(size=2000)])
    fitted = fit_booster(X, rng.normal(size=9000)[X[:, 0].astype(int)] + X[:, 1], categorical=[0])

    assert_same_alone_and_together(from_lightgbm(fitted.booster_), X, outputs_of(fitted, X))


def test_a_booster_without_any_split_gives_the_class_shares():
    X, y = np.ones((40, 2)), np.arange(40) % 4 // 3

    trees = from_lightgbm(fit_booster(X, y, categorical=[]).booster_)

    assert_same_alone_and_together(trees, X, np.tile([0.75, 0.25], (40, 1)))


def test_boosters_and_forests_scored_in_one_pass_keep_their_own_answers():
    X, y = mixed_rows("multiclass", 5000)
    fitted = [
        fit_booster(X[:500], y[:500]),
        ensemble.ExtraTreesClassifier(4, random_state=0).fit(X[:900], y[:900]),
        fit_booster(X[500:999], y[500:999], categorical=[]),
    ]
    parts = [from_lightgbm(fitted[0].booster_), from_sklearn(fitted[1].estimators_)]
    average = Average((*parts, from_lightgbm(fitted[2].booster_)))

    expected = np.mean([model.predict_proba(X) for model in fitted], axis=0)
    assert_allclose(average.predict(X), expected, rtol=0, atol=1e-12)
    assert_array_equal(average.predict(sparse.csr_array(X)), average.predict(X))


@pytest.mark.parametrize("target", TARGETS)
def test_a_wrapped_lightgbm_model_scores_named_columns_as_lightgbm_does(target):
    X, y = mixed_rows(target)
    frame = pd.DataFrame(X[:, :3], columns=["dose", "age", "noise"])
    frame.insert(1, "town", pd.Categorical([None if c != c else f"t{c:.0f}" for c in X[:, 5]]))
    labels = y if target == "regression" else np.array(["a", "b", "c"])[y]
    fitted = fit_booster(frame, labels, categorical="auto", n_estimators=80)

    model = Model.from_bytes(wrap_lightgbm(fitted).to_bytes())

    reordered = frame[frame.columns[::-1]]
    from_text = wrap_lightgbm(lightgbm.Booster(model_str=fitted.booster_.model_to_string()))
    assert from_text.encoder.to_json() == model.encoder.to_json()
    if target == "regression":
        assert_allclose(model.predict(reordered), fitted.predict(frame), rtol=0, atol=1e-6)
    else:
        expected = fitted.predict_proba(frame)
        assert_allclose(model.predict_proba(reordered), expected, rtol=0, atol=1e-6)
        assert_array_equal(model.predict(reordered), fitted.predict(frame))


@pytest.mark.parametrize(
    "settings", [{"objective": "poisson"}, {"linear_tree": True}, {"zero_as_missing": True}]
)
def test_a_booster_that_would_be_scored_wrongly_is_refused(settings):
    fitted = fit_booster(*mixed_rows("regression"), **settings)

    with pytest.raises(InputError, match="imported"):
        wrap_lightgbm(fitted)


def test_rows_of_another_width_never_reach_the_kernel():
    trees = from_lightgbm(fit_booster(*mixed_rows()).booster_)

    with pytest.raises(InputError, match="6 features"):
        trees.predict(np.zeros((3, 5)))


@pytest.mark.parametrize("max_depth", [3, None])
def test_a_forest_of_several_sections_scores_each_row_as_it_does_alone(monkeypatch, max_depth):
    monkeypatch.setattr(layout, "SECTION_NODES", 50)
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1155, 4)).astype(np.float32).astype(float), rng.integers(2, size=1155)
    forest = ensemble.ExtraTreesClassifier(15, max_depth=max_depth, random_state=0)
    forest.fit(X[:900], y[:900])
    trees = from_sklearn(forest)

    found = trees.predict(X)

    assert_allclose(found, forest.predict_proba(X), atol=1e-12)
    assert_array_equal(found, np.vstack([trees.predict(row[None]) for row in X]))
