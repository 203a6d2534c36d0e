"""Fit the other tools and keep their test predictions. It needs an environment of its own:

uv run --no-project --with 'autogluon.tabular[fastai,lightgbm,catboost]' --with xgboost-cpu \
    --with imbalanced-learn --with pyarrow \
    python -m benchmarks.quality.peers DATA_FOLDER SUITE_OR_TABLE ...
"""

import os
import sys
import tempfile
import time
import warnings
from functools import partial
from types import SimpleNamespace

import pandas as pd
from autogluon.tabular import TabularPredictor
from catboost import CatBoostClassifier
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier

from benchmarks.harness import print_row, timed
from benchmarks.quality.tables import HELD_OUT, halves, named_tables, result_path, save

SECONDS = 60
N_CORES = len(os.sched_getaffinity(0))

# What a careful user would tell the peers. Counterpoise has to find it out.
CODES = {
    "dev/access": "RESOURCE MGR_ID ROLE_ROLLUP_1 ROLE_ROLLUP_2 ROLE_DEPTNAME ROLE_TITLE"
    " ROLE_FAMILY_DESC ROLE_FAMILY ROLE_CODE",
    "dev/listings": "host_id",
    "aside/readmission": "admission_type_id discharge_disposition_id admission_source_id",
    "aside/exams": "lea school",
}
TEXT = {
    "dev/praise": "text",
    "dev/listings": "name",
    "dev/games": "Name",
    "aside/hate_speech": "tweet",
}


def autogluon(X, y, X_test, **options):
    metric = "average_precision" if y.nunique() == 2 else "log_loss"
    task = "binary" if y.nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as path:
        predictor = TabularPredictor(
            "target", problem_type=task, eval_metric=metric, path=path, verbosity=0
        )
        predictor.fit(X.assign(target=y), time_limit=SECONDS, num_cpus=N_CORES, **options)
        print("AutoGluon fitted", *predictor.model_names())
        # It drops the classes that have fewer than ten rows.
        found = predictor.predict_proba(X_test)
        return found.reindex(columns=range(y.nunique()), fill_value=0.0).to_numpy()


def catboost(X, y, X_test):
    end = time.monotonic() + SECONDS
    clock = SimpleNamespace(after_iteration=lambda _: time.monotonic() < end)
    categories, texts = (list(X.select_dtypes(kind)) for kind in ("category", "object"))
    X, X_test = (
        part.assign(**{name: part[name].cat.codes for name in categories}).fillna(
            dict.fromkeys(texts, "")
        )
        for part in (X, X_test)
    )
    model = CatBoostClassifier(
        cat_features=categories,
        text_features=texts or None,
        thread_count=N_CORES,
        verbose=0,
        allow_writing_files=False,
    )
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


TEXTBOOK_PEERS = {
    "AutoGluon": partial(autogluon, num_bag_folds=5),
    "CatBoost": catboost,
    "LightGBM": lightgbm,
    "SMOTE and forest": smote_forest,
    "Balanced forest": balanced_forest,
}
# Five folds of these larger tables would leave time for one or two of AutoGluon's learners.
COMPANY_PEERS = {"AutoGluon": autogluon, "CatBoost": catboost}


def main(folder, *names):
    warnings.simplefilter("ignore")
    for name in named_tables(*names):
        training, test = halves(folder, name)
        y, y_test = training.pop("target"), test.pop("target")
        words = training.select_dtypes(exclude=["number", "bool"])
        for column in {*words, *CODES.get(name, "").split()} - {TEXT.get(name)}:
            kind = pd.CategoricalDtype(sorted(training[column].dropna().unique()))
            training[column], test[column] = (p[column].astype(kind) for p in (training, test))
        for method, fit in (TEXTBOOK_PEERS if name in HELD_OUT else COMPANY_PEERS).items():
            if not result_path(name, method).exists():
                seconds, found = timed(partial(fit, training.copy(), y, test.copy()))
                save(name, method, y=y_test, probabilities=found, seconds=seconds)
                print_row(name, method, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
