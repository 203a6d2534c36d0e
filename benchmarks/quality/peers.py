"""Fit the other tools and keep their test predictions. It needs an environment of its own:

uv run --no-project --with 'autogluon.tabular[lightgbm,catboost]' --with xgboost-cpu \
    --with flaml --with imbalanced-learn --with pyarrow \
    python -m benchmarks.quality.peers DATA_FOLDER [TABLE ...]
"""

import sys
import tempfile
import time
import warnings
from functools import partial
from types import SimpleNamespace

import pandas as pd
from autogluon.tabular import TabularPredictor
from catboost import CatBoostClassifier
from flaml import AutoML
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier

from benchmarks.harness import print_row, timed
from benchmarks.quality.tables import HELD_OUT, halves, result_path, save

# Default CatBoost would take minutes on the largest multiclass table.
CATBOOST_SECONDS = 60


def autogluon(X, y, X_test, seconds, **options):
    metric = "average_precision" if y.nunique() == 2 else "log_loss"
    task = "binary" if y.nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as path:
        predictor = TabularPredictor(
            "target", problem_type=task, eval_metric=metric, path=path, verbosity=0
        )
        predictor.fit(X.assign(target=y), time_limit=seconds, **options)
        # It drops the classes that have fewer than ten rows.
        found = predictor.predict_proba(X_test)
        return found.reindex(columns=range(y.nunique()), fill_value=0.0).to_numpy()


def flaml(X, y, X_test, seconds):
    metric = "ap" if y.nunique() == 2 else "log_loss"
    # With all its learners it had not ended after ten times its budget on the largest such table.
    is_heavy = y.nunique() > 2 and len(y) > 20_000
    search = AutoML(estimator_list=["lgbm", "rf", "extra_tree", "xgboost"] if is_heavy else "auto")
    search.fit(X, y, task="classification", metric=metric, time_budget=seconds, verbose=0, seed=0)
    return search.predict_proba(X_test)


def catboost(X, y, X_test):
    end = time.monotonic() + CATBOOST_SECONDS
    clock = SimpleNamespace(after_iteration=lambda _: time.monotonic() < end)
    categories = list(X.select_dtypes("category"))
    X, X_test = (
        part.assign(**{name: part[name].cat.codes for name in categories}) for part in (X, X_test)
    )
    model = CatBoostClassifier(cat_features=categories, verbose=0, allow_writing_files=False)
    return model.fit(X, y, callbacks=[clock]).predict_proba(X_test)


def lightgbm(X, y, X_test):
    return LGBMClassifier(verbose=-1).fit(X, y).predict_proba(X_test)


def smote_forest(X, y, X_test):
    X, X_test = one_hot(X, X_test)
    smote = SMOTE(k_neighbors=min(5, y.value_counts().min() - 1), random_state=0)
    forest = RandomForestClassifier(n_jobs=-1, random_state=0)
    return forest.fit(*smote.fit_resample(X, y)).predict_proba(X_test)


def balanced_forest(X, y, X_test):
    X, X_test = one_hot(X, X_test)
    return BalancedRandomForestClassifier(n_jobs=-1, random_state=0).fit(X, y).predict_proba(X_test)


def one_hot(X, X_test):
    X, X_test = (pd.get_dummies(part).astype(float) for part in (X, X_test))
    return X.fillna(X.median()).to_numpy(), X_test.fillna(X.median()).to_numpy()


PEERS = {
    "AutoGluon 15 s": partial(autogluon, seconds=15),
    "AutoGluon bagged 30 s": partial(autogluon, seconds=30, num_bag_folds=5),
    "CatBoost": catboost,
    "LightGBM": lightgbm,
    "SMOTE and forest": smote_forest,
    "Balanced forest": balanced_forest,
    "FLAML 15 s": partial(flaml, seconds=15),
}


def main(folder, *names):
    warnings.simplefilter("ignore")
    for name in names or HELD_OUT:
        training, test = halves(folder, name)
        y, y_test = training.pop("target"), test.pop("target")
        for column in training.select_dtypes(exclude=["number", "bool"]):
            kind = pd.CategoricalDtype(sorted(training[column].dropna().unique()))
            training[column], test[column] = (p[column].astype(kind) for p in (training, test))
        for method, fit in PEERS.items():
            if not result_path(name, method).exists():
                seconds, found = timed(partial(fit, training.copy(), y, test.copy()))
                save(name, method, y=y_test, probabilities=found, seconds=seconds)
                print_row(name, method, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
