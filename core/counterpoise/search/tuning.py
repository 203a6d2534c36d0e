"""Vary a pipeline's parameters a step at a time."""

import math
from typing import Any

import numpy as np

from counterpoise import catalogue
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.types import Task

_FOREST: dict[str, list[Any]] = {
    "min_samples_leaf": [1, 2, 4, 8, 16, 40],
    "max_features": [0.1, 0.2, 0.35, 0.6, 0.9],
    "class_weight": [None, "sqrt", "balanced"],
}
# The values worth trying, in order, so that a step leads to a similar model.
LADDERS: dict[str, dict[str, list[Any]]] = {
    "gradient_boosting": {
        "num_leaves": [2, 4, 8, 16, 31, 64, 128, 256],
        "min_samples_leaf": [2, 5, 10, 20, 50, 120],
        "l2": [0.03, 0.3, 1.0, 5.0, 25.0],
        "max_features": [0.15, 0.3, 0.5, 0.8, 1.0],
        "subsample": [0.5, 0.8, 1.0],
        "learning_rate": [0.02, 0.035, 0.06, 0.1],
        "extra_trees": [False, True],
        "categories": ["native", "rates"],
    },
    "random_forest": _FOREST,
    "extra_trees": _FOREST,
    "decision_tree": {"max_depth": [2, 3, 5, 8, 12], "min_samples_leaf": [1, 3, 10, 30, 100]},
    "linear": {"C": [0.003, 0.02, 0.1, 0.5, 3.0, 20.0, 200.0], "scaling": ["standard", "quantile"]},
    "svm": {"C": [0.03, 0.2, 1.0, 5.0, 30.0, 200.0], "scaling": ["standard", "quantile"]},
    "neural_network": {
        "l2": [0.02, 0.1, 0.3, 0.8, 2.0, 5.0, 12.0, 30.0],
        "width": [24, 48, 96, 160],
        "depth": [1, 2, 3],
        "effort": [1.0, 2.5, 6.0],
        "scaling": ["standard", "quantile"],
    },
    "knn": {"k": [3, 7, 15, 35, 80], "scaling": ["standard", "quantile"]},
}


def vary(pipeline: PipelineSpec, task: Task, rng: np.random.Generator) -> PipelineSpec:
    """The pipeline with up to half of its learner's parameters moved by a step."""
    method = catalogue.find("learner", pipeline.learner.name, task)
    ladders = LADDERS.get(method.name, {})
    names = [name for name in ladders if name in method.signature]
    params = dict(pipeline.learner.params)
    for name in rng.permutation(names)[: rng.integers(1, len(names) // 2 + 2)].tolist():
        params[name] = _step(ladders[name], params.get(name, method.signature[name].default), rng)
    learner = MethodSpec(name=method.name, params=params)
    return pipeline.model_copy(update={"learner": learner})


def spelt_out(pipeline: PipelineSpec, task: Task) -> PipelineSpec:
    """With the learner's defaults filled in, so that two ways to ask for one model are equal."""
    method = catalogue.find("learner", pipeline.learner.name, task)
    params = {name: method.signature[name].default for name in method.params.model_fields}
    learner = MethodSpec(name=method.name, params=params | pipeline.learner.params)
    return pipeline.model_copy(update={"learner": learner})


def _step(ladder: list[Any], value: Any, rng: np.random.Generator) -> Any:
    if value in ladder:
        at = ladder.index(value)
    elif isinstance(value, int | float) and value > 0:
        at = int(np.argmin([abs(math.log(rung / value)) for rung in ladder]))
    else:
        return ladder[rng.integers(len(ladder))]
    return ladder[rng.choice([to for to in (at - 1, at + 1) if 0 <= to < len(ladder)])]
