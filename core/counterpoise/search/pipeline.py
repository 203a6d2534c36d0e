"""Fit one pipeline: resample the training rows, then learn from them."""

import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterpoise import catalogue
from counterpoise.compiling import budget_clock
from counterpoise.errors import InputError
from counterpoise.method import MethodSpec, PipelineSpec, Traits
from counterpoise.notices import code_of
from counterpoise.scoring import Predictor
from counterpoise.search.regression.weighting import row_weights
from counterpoise.types import Floats, Indices, Matrix, Task
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes


@dataclass(frozen=True)
class Fitted:
    """A predictor of the classes that occur in its training rows, or of a value."""

    predictor: Predictor
    warnings: list[str]
    n_rounds: int | None = None


class _Examples(NamedTuple):
    X: Matrix
    y: NDArray[Any]
    weights: Floats | None
    groups_and_times: GroupsAndTimes

    def take(self, rows: Indices) -> "_Examples":
        weights = None if self.weights is None else self.weights[rows]
        return _Examples(self.X[rows], self.y[rows], weights, self.groups_and_times[rows])


def fit_pipeline(
    pipeline: PipelineSpec,
    X: Matrix,
    y: NDArray[Any],
    *,
    task: Task = "classification",
    weights: Floats | None = None,
    groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS,
    max_seconds: float | None = None,
    **context: Any,
) -> Fitted:
    """`context`, such as `categorical` and `random_state`, goes to the methods that take it.

    A learner that stops early is judged by real rows, which are set aside before any resampling.
    Where those are the latest rows, it then learns again from all, for as many rounds.
    """
    end = budget_clock() + (math.inf if max_seconds is None else max_seconds)
    if pipeline.weighting is not None:
        relevance = row_weights(pipeline.weighting, X, y, context)
        weights = relevance if weights is None else relevance * weights
    rows, is_ordered = (
        _Examples(X, y, weights, groups_and_times),
        groups_and_times.times is not None,
    )
    if not (_stops_early(pipeline, task) and (is_ordered or is_resampled(pipeline))):
        return _fit(pipeline, rows, task, end, context)
    seed = context.get("random_state")
    aside = groups_and_times.validation_set(
        X, y, task == "classification", seed if type(seed) is int else 0
    )
    if not aside.any():
        return _fit(pipeline, rows, task, end, context, validation=False)
    rest, validation = rows.take(np.flatnonzero(~aside)), rows.take(np.flatnonzero(aside))[:3]
    if not is_ordered:
        return _fit(pipeline, rest, task, end, context, validation=validation)
    middle = (budget_clock() + end) / 2
    first = _fit(pipeline, rest, task, middle, context, validation=validation)
    assert first.n_rounds is not None
    again = _fit(with_rounds(pipeline, first.n_rounds), rows, task, end, context)
    stopped = [text for text in first.warnings if code_of(text) == "fit_stopped"]
    return replace(again, warnings=stopped + again.warnings)


def with_params(pipeline: PipelineSpec, **params: Any) -> PipelineSpec:
    """The pipeline with these parameters of its learner changed."""
    learner = MethodSpec(name=pipeline.learner.name, params=pipeline.learner.params | params)
    return pipeline.model_copy(update={"learner": learner})


def with_rounds(pipeline: PipelineSpec, n_rounds: int) -> PipelineSpec:
    """A pipeline that stops early, made to run for so many rounds instead."""
    return with_params(pipeline, n_estimators=n_rounds, patience=None)


def traits_of(pipeline: PipelineSpec, task: Task) -> Traits:
    return catalogue.find("learner", pipeline.learner.name, task).traits


def _stops_early(pipeline: PipelineSpec, task: Task) -> bool:
    has_patience = pipeline.learner.params.get("patience", True) is not None
    return traits_of(pipeline, task).stops_early and has_patience


def _fit(
    pipeline: PipelineSpec,
    rows: _Examples,
    task: Task,
    end: float,
    context: dict[str, Any],
    **options: Any,
) -> Fitted:
    warnings = []
    if is_resampled(pipeline):
        known = {"times": rows.groups_and_times.times} | context
        resampler = catalogue.build("resampler", pipeline.resampler, task, **known)
        X, y = resampler.fit_resample(rows.X, rows.y)
        weights = None if rows.weights is None else rows.weights[resampler.parent_]
        groups_and_times = rows.groups_and_times[resampler.parent_] or GroupsAndTimes(
            resampler.parent_
        )
        rows = _Examples(X, y, weights, groups_and_times)
        warnings += resampler.warnings_
    if end < math.inf:
        context = context | {"max_seconds": max(end - budget_clock(), 0.0)}
    learner = catalogue.build("learner", pipeline.learner, task, **context)
    learner.fit(rows.X, rows.y, rows.weights, groups_and_times=rows.groups_and_times, **options)
    n_rounds = learner.n_estimators_ if traits_of(pipeline, task).stops_early else None
    return Fitted(learner.export(), warnings + learner.warnings_, n_rounds)


def check_pipeline(pipeline: PipelineSpec, task: Task) -> None:
    """Raise an `InputError` for an unknown method or a bad parameter."""
    if pipeline.weighting is not None and task != "regression":
        raise InputError("`weighting` is for regression. For classes, set `class_weight`.")
    catalogue.build("resampler", pipeline.resampler, task)
    catalogue.build("learner", pipeline.learner, task)


def declared_seconds(
    pipeline: PipelineSpec, task: Task, n_rows: int, n_features: int, n_scores: int = 1
) -> float:
    """The catalogue's rough cost of one fit. Above two classes, each has a score of its own."""
    resampler = catalogue.find("resampler", pipeline.resampler.name, task)
    learner = catalogue.find("learner", pipeline.learner.name, task)
    seconds = resampler.cost(n_rows, n_features) + learner.cost(n_rows, n_features)
    return seconds * float(n_scores**0.7)


def is_resampled(pipeline: PipelineSpec) -> bool:
    return pipeline.resampler.name != "none"


def without_resampling(pipeline: PipelineSpec) -> PipelineSpec:
    return pipeline.model_copy(update={"resampler": MethodSpec(name="none")})


def describe(pipeline: PipelineSpec) -> str:
    """A short name, such as `smote + random_forest`."""
    learner = f"weighted {pipeline.learner.name}" if pipeline.weighting else pipeline.learner.name
    return f"{pipeline.resampler.name} + {learner}" if is_resampled(pipeline) else learner
