"""The pipelines that a search for classes starts from."""

from collections.abc import Sequence
from typing import Any

from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.types import Codes, Matrix


def plain(learner: str, **params: Any) -> PipelineSpec:
    return PipelineSpec(learner=MethodSpec(name=learner, params=params))


def starting_pipelines(X: Matrix, y: Codes, categorical: Sequence[int]) -> list[PipelineSpec]:
    return [
        plain("linear", C=0.3),
        plain("gradient_boosting", num_leaves=8, max_features=0.5, learning_rate=0.06),
        plain("extra_trees"),
        plain("svm", landmarks=200),
        plain("random_forest"),
        plain("linear", C=0.1, scaling="quantile"),
        plain("gradient_boosting", extra_trees=True, min_samples_leaf=5, learning_rate=0.06),
        PipelineSpec(resampler=MethodSpec(name="smote"), learner=MethodSpec(name="extra_trees")),
    ]
