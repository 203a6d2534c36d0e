"""The pipelines that a search for classes starts from.

The portfolio's members err in unlike ways, which matters more to a blend than how good each is.
"""

from collections.abc import Sequence
from typing import Any

from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.search.pipeline import is_resampled
from counterpoise.search.recommender.advice import recommend
from counterpoise.types import Codes, Matrix


def plain(learner: str, **params: Any) -> PipelineSpec:
    return PipelineSpec(learner=MethodSpec(name=learner, params=params))


def booster(
    leaves: int, least: int, rate: float, features: float, l2: float, **more: Any
) -> PipelineSpec:
    return plain(
        "gradient_boosting",
        num_leaves=leaves,
        min_samples_leaf=least,
        learning_rate=rate,
        max_features=features,
        l2=l2,
        **more,
    )


# What even the shortest search should try.
CORE = [
    plain("linear", C=0.5),
    booster(16, 10, 0.06, 0.5, 1.0, subsample=0.8),
    plain("neural_network", l2=2.0),
    plain("extra_trees", max_features=0.6),
    plain("linear", C=0.1, scaling="quantile"),
    plain("neural_network", l2=5.0, scaling="quantile", depth=1),
    booster(31, 20, 0.1, 0.8, 0.03, class_weight="sqrt"),
]
COMPLEMENTS = [
    plain("neural_network", l2=1.0, whiten=True),
    plain("linear", C=0.01),
    plain("random_forest"),
    booster(
        8, 5, 0.06, 0.8, 1.0, extra_trees=True, n_estimators=200, patience=None, categories="rates"
    ),
    plain("svm", landmarks=200, C=0.2, scaling="quantile", class_weight="sqrt"),
    plain("neural_network", l2=0.3),
    plain("linear", C=20.0),
    booster(4, 20, 0.1, 0.5, 5.0, categories="rates"),
    plain("svm", landmarks=200, C=30.0, class_weight="sqrt"),
    plain("knn", by_distance=True),
]


def starting_pipelines(X: Matrix, y: Codes, categorical: Sequence[int]) -> list[PipelineSpec]:
    """The core, the first three recommendations, one that resamples, and then the complements."""
    advised = [
        PipelineSpec(resampler=advice.resampler, learner=advice.learner)
        for advice in recommend(X, y, categorical)
    ]
    resampled = next(pipeline for pipeline in advised if is_resampled(pipeline))
    others = [pipeline for pipeline in advised[:3] if not is_resampled(pipeline)]
    return [*CORE[:3], *others[:1], *CORE[3:], *others[1:], resampled, *COMPLEMENTS]
