"""Fit one pipeline: resample the training rows, then learn from them."""

import time
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from counterpoise import catalogue
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.scoring import Predictor
from counterpoise.search.regression.weighting import row_weights
from counterpoise.types import Floats, Matrix, Task


@dataclass(frozen=True)
class Fitted:
    """A predictor of the classes that occur in its training rows, or of a value."""

    predictor: Predictor
    warnings: list[str]
    n_rounds: int | None = None


def fit_pipeline(
    pipeline: PipelineSpec,
    X: Matrix,
    y: NDArray[Any],
    *,
    task: Task = "classification",
    weights: Floats | None = None,
    max_seconds: float | None = None,
    **context: Any,
) -> Fitted:
    """`context`, such as `categorical` and `random_state`, goes to the methods that take it."""
    start, warnings = time.monotonic(), []
    if pipeline.weighting is not None:
        weights = row_weights(pipeline.weighting, X, y, context) * (
            1 if weights is None else weights
        )
    if is_resampled(pipeline):
        resampler = catalogue.build("resampler", pipeline.resampler, task, **context)
        X, y = resampler.fit_resample(X, y)
        weights = None if weights is None else weights[resampler.parent_]
        warnings += resampler.warnings_
    if max_seconds is not None:
        context["max_seconds"] = max(max_seconds - (time.monotonic() - start), 0.0)
    learner = catalogue.build("learner", pipeline.learner, task, **context).fit(X, y, weights)
    n_rounds = learner.n_estimators_ if hasattr(learner, "patience") else None
    return Fitted(learner.export(), warnings + learner.warnings_, n_rounds)


def check_pipeline(pipeline: PipelineSpec, task: Task) -> None:
    """Raise an `InputError` for an unknown method or a bad parameter."""
    if pipeline.weighting is not None and task != "regression":
        raise InputError("`weighting` is for regression. For classes, set `class_weight`.")
    catalogue.build("resampler", pipeline.resampler, task)
    catalogue.build("learner", pipeline.learner, task)


def declared_seconds(pipeline: PipelineSpec, task: Task, n_rows: int, n_features: int) -> float:
    """The catalogue's rough cost of one fit."""
    resampler = catalogue.find("resampler", pipeline.resampler.name, task)
    learner = catalogue.find("learner", pipeline.learner.name, task)
    return resampler.cost(n_rows, n_features) + learner.cost(n_rows, n_features)


def is_resampled(pipeline: PipelineSpec) -> bool:
    return pipeline.resampler.name != "none"


def without_resampling(pipeline: PipelineSpec) -> PipelineSpec:
    return PipelineSpec(learner=pipeline.learner, weighting=pipeline.weighting)


def describe(pipeline: PipelineSpec) -> str:
    """A short name, such as `smote + random_forest`."""
    learner = f"weighted {pipeline.learner.name}" if pipeline.weighting else pipeline.learner.name
    return f"{pipeline.resampler.name} + {learner}" if is_resampled(pipeline) else learner
