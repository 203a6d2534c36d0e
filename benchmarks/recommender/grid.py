"""Fit each pipeline of the grid on each table, and keep its predictions.

python -m benchmarks.recommender.grid DATA_FOLDER
"""

import hashlib
import sys
import time
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.recommender.tables import families, load
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.search.classification.portfolio import booster, plain
from counterpoise.search.pipeline import fit_pipeline
from counterpoise.validation.folds import stratified_folds

RESULTS = Path(__file__).parents[1] / "results" / "grid"
N_FOLDS = 5


def after(resampler, pipeline, **params):
    resampler = MethodSpec(name=resampler, params=params)
    return PipelineSpec(resampler=resampler, learner=pipeline.learner)


FOREST, LINEAR = plain("random_forest"), plain("linear", C=0.5)
EXTRA = plain("extra_trees", max_features=0.6)
BOOSTER = booster(16, 10, 0.06, 0.5, 1.0, subsample=0.8)
BASELINE = after("smote", FOREST)
FIXED = {"n_estimators": 200, "patience": None, "categories": "rates"}
GRID = [
    LINEAR,
    plain("linear", C=0.02),
    plain("linear", C=0.1, scaling="quantile"),
    plain("linear", C=20.0),
    BOOSTER,
    booster(4, 20, 0.1, 0.5, 5.0, categories="rates"),
    booster(31, 2, 0.1, 0.8, 0.3, extra_trees=True),
    booster(8, 10, 0.035, 0.3, 5.0, subsample=0.8, **FIXED),
    booster(8, 5, 0.06, 0.8, 1.0, extra_trees=True, **FIXED),
    booster(31, 20, 0.1, 0.8, 0.03, class_weight="sqrt"),
    FOREST,
    plain("random_forest", min_samples_leaf=4, max_features=0.35, class_weight="sqrt"),
    EXTRA,
    plain("extra_trees", min_samples_leaf=2, class_weight="balanced"),
    plain("svm", landmarks=200),
    plain("svm", landmarks=200, C=30.0, class_weight="sqrt"),
    plain("svm", landmarks=200, C=0.2, scaling="quantile", class_weight="sqrt"),
    plain("knn", by_distance=True),
    plain("neural_network", l2=0.3),
    plain("neural_network", l2=2.0),
    plain("neural_network", l2=5.0, scaling="quantile", depth=1),
    plain("under_bagging"),
    BASELINE,
    after("smote", EXTRA, ratio=0.5),
    after("smote", LINEAR),
    after("smote", BOOSTER, ratio=0.5),
    after("borderline_smote", EXTRA, ratio=0.5),
    after("adasyn", FOREST, ratio=0.5),
    after("rose", FOREST, ratio=0.5),
    after("random_under", EXTRA, ratio=0.25),
    after("random_under", BOOSTER, ratio=0.25),
    after("enn", FOREST),
]


def result_path(name, pipeline):
    key = hashlib.sha256(pipeline.model_dump_json().encode()).hexdigest()[:12]
    return RESULTS / name / f"{key}.npz"


def run(pipeline, X, X_test, y, categorical):
    """Held-out predictions, and test predictions by the fold models and by one fit on all rows."""

    def fit(rows, seed):
        context = {"categorical": categorical, "random_state": seed, "n_jobs": 1}
        return fit_pipeline(pipeline, X[rows], y[rows], **context).predictor

    folds = stratified_folds(y, N_FOLDS, np.random.default_rng(0))
    start = time.process_time()
    fits = [fit(folds != fold, fold) for fold in range(N_FOLDS)]
    seconds = time.process_time() - start
    held_out = np.empty((len(y), y.max() + 1))
    for fold, predictor in enumerate(fits):
        held_out[folds == fold] = predictor.predict(X[folds == fold])
    return {
        "held_out": held_out,
        "averaged": np.mean([predictor.predict(X_test) for predictor in fits], axis=0),
        "refitted": fit(slice(None), N_FOLDS).predict(X_test),
        "seconds": seconds,
    }


def fill_table(folder, name):
    if missing := [pipeline for pipeline in GRID if not result_path(name, pipeline).exists()]:
        X, X_test, y, _, categorical = load(folder, name)
        result_path(name, missing[0]).parent.mkdir(parents=True, exist_ok=True)
        with threadpool_limits(1):
            for pipeline in missing:
                np.savez(result_path(name, pipeline), **run(pipeline, X, X_test, y, categorical))


def fill(folder):
    """Run what has not been kept yet."""
    names = [n for n in families(folder) if not all(result_path(n, p).exists() for p in GRID)]
    Parallel(n_jobs=-1, verbose=10)(delayed(fill_table)(folder, name) for name in names)


if __name__ == "__main__":
    fill(sys.argv[1])
