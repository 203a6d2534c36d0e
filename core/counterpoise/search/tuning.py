"""Vary a pipeline's parameters a step at a time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from counterpoise import catalogue
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.types import Task


def vary(pipeline: PipelineSpec, task: Task, rng: np.random.Generator) -> PipelineSpec:
    """The pipeline with up to half of its learner's parameters moved by a step."""
    method = catalogue.find("learner", pipeline.learner.name, task)
    param_grid = method.traits.param_grid
    names = [name for name in param_grid if name in method.signature]
    params = dict(pipeline.learner.params)
    for name in rng.permutation(names)[: rng.integers(1, len(names) // 2 + 2)].tolist():
        params[name] = _step(
            param_grid[name], params.get(name, method.signature[name].default), rng
        )
    learner = MethodSpec(name=method.name, params=params)
    return pipeline.model_copy(update={"learner": learner})


def spelt_out(pipeline: PipelineSpec, task: Task) -> PipelineSpec:
    """With the learner's defaults filled in, so that two ways to ask for one model are equal."""
    method = catalogue.find("learner", pipeline.learner.name, task)
    params = {name: method.signature[name].default for name in method.params.model_fields}
    learner = MethodSpec(name=method.name, params=params | pipeline.learner.params)
    return pipeline.model_copy(update={"learner": learner})


def _step(ordered_values: Sequence[Any], value: Any, rng: np.random.Generator) -> Any:
    if value in ordered_values:
        at = ordered_values.index(value)
    elif isinstance(value, int | float) and value > 0:
        at = int(np.argmin([abs(math.log(rung / value)) for rung in ordered_values]))
    else:
        return ordered_values[int(rng.integers(len(ordered_values)))]
    return ordered_values[
        rng.choice([to for to in (at - 1, at + 1) if 0 <= to < len(ordered_values)])
    ]
