"""The pipelines that a search for values starts from."""

from typing import Any

from counterpoise.method import MethodSpec, PipelineSpec, Weighting


def pipeline(learner: str, floor: float | None = None, **params: Any) -> PipelineSpec:
    """A learner, with relevance weights if they have a `floor`."""
    weighting = None if floor is None else Weighting(floor=floor)
    return PipelineSpec(learner=MethodSpec(name=learner, params=params), weighting=weighting)


def starting_pipelines(for_extremes: bool) -> list[PipelineSpec]:
    floor = 0.05 if for_extremes else None
    return [
        pipeline("linear", floor),
        pipeline("gradient_boosting", num_leaves=16, min_samples_leaf=5),
        pipeline("extra_trees", floor),
        pipeline("neural_network", floor),
        pipeline("gradient_boosting", floor, num_leaves=8, min_samples_leaf=5),
        pipeline("svm", floor, landmarks=300),
    ]
