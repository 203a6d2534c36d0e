"""Run the trial fits on a table's known rows, then fit all pipelines and predict the others."""

import pickle
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.recommender.tables import load
from counterpoise.errors import InputError
from counterpoise.learners.quick import quick_model
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.search.pipeline import fit_pipeline
from counterpoise.search.recommender.trial_fits import TrialFits
from counterpoise.search.recommender.trial_scores import HeldOutTargets
from counterpoise.search.request import problem_for
from counterpoise.search.specs import TrainSpec
from counterpoise.validation import find_structure
from counterpoise.validation.subsampling import subsample

RESULTS = Path(__file__).parents[1] / "results" / "recommender"
# A weighted sample of the unseen rows, which keeps the rare ones.
JUDGED_ROWS = 5_000


def plain(learner, **params):
    return PipelineSpec(learner=MethodSpec(name=learner, params=params))


def booster(leaves, least, rate, features, l2, **more):
    shape = {"num_leaves": leaves, "min_samples_leaf": least, "max_features": features}
    return plain("gradient_boosting", learning_rate=rate, l2=l2, **shape, **more)


def after(resampler, pipeline, **params):
    resampler = MethodSpec(name=resampler, params=params)
    return PipelineSpec(resampler=resampler, learner=pipeline.learner)


FOREST, LINEAR = plain("random_forest"), plain("linear", C=0.5)
EXTRA = plain("extra_trees", max_features=0.6)
BOOSTER = booster(16, 10, 0.06, 0.5, 1.0, subsample=0.8)
FIXED = {"n_estimators": 200, "patience": None, "categories": "rates"}
FOR_CLASSES = [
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
    after("smote", FOREST),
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
VALUE_BOOSTER = booster(16, 5, 0.08, 0.6, 1.0)
FOR_VALUES = [
    plain("linear"),
    plain("linear", C=0.05, scaling="quantile"),
    booster(6, 5, 0.08, 0.6, 1.0, subsample=0.8),
    VALUE_BOOSTER,
    booster(12, 2, 0.1, 1.0, 1.0, extra_trees=True, categories="rates"),
    FOREST,
    plain("extra_trees", n_estimators=60, min_samples_leaf=2, max_features=0.7),
    plain("svm", landmarks=300, epsilon=0.3),
    plain("svm", landmarks=300, C=10.0, epsilon=0.05),
    plain("knn", by_distance=True),
    plain("neural_network"),
    plain("neural_network", l2=0.3, effort=2.0),
    plain("neural_network", l2=10.0, scaling="quantile"),
    after("smogn", VALUE_BOOSTER),
]
GRIDS = {"classification": FOR_CLASSES, "regression": FOR_VALUES}
# The positions of those that a profile tries: quick, unlike each other, and two that resample.
# The first of each learner is the last to be left out.
TRIED = {
    "classification": [1, 2, 3, 5, 4, 6, 8, 10, 11, 13, 14, 16, 19, 20, 22, 30],
    "regression": list(range(len(FOR_VALUES))),
}


def run(listed, *folders):
    """The table's measures, and the predictions of its held-out and of its unseen rows."""
    known, unseen = load(listed, *folders)
    spec, grid = TrainSpec(target="target", task=listed.task), GRIDS[listed.task]
    structure = find_structure(known, spec, problem_for(known, spec).labels, quick_model)
    encoder = structure.encoder(known)
    fits = TrialFits(known, spec, structure, encoder)
    tried = fits.run({at: grid[at] for at in TRIED[listed.task]})
    data = fits.data
    y = unseen.frame["target"].to_numpy().astype(data.y.dtype)
    rows, weights = subsample(y, JUDGED_ROWS, np.random.default_rng(0))
    X, predictions = encoder.transform(unseen.frame[rows]), {}
    context = {
        "task": data.task,
        "groups_and_times": data.groups_and_times,
        "random_state": 0,
        "n_jobs": 1,
    }
    for at, pipeline in enumerate(grid):
        with suppress(InputError), threadpool_limits(1):
            fitted = fit_pipeline(pipeline, data.X, data.y, **context, **data.context)
            predictions[at] = fitted.predictor.predict(X)
    return {
        "measures": fits.measures(),
        "held_out": fits.held_out,
        "tried": tried,
        "unseen": HeldOutTargets(y[rows], weights, fits.problem.positive),
        "predictions": predictions,
    }


def result_of(listed, *folders):
    """What `run` returns, which is kept so that a run can be resumed."""
    if not (path := RESULTS / f"{listed.name}.pickle").exists():
        print(f"Fitting {listed.name}", file=sys.stderr)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(run(listed, *folders)))
    return pickle.loads(path.read_bytes())
