"""The pipelines that a search for values starts from."""

from typing import Any

from counterpoise.method import MethodSpec, PipelineSpec, Weighting


def starting_pipelines(for_extremes: bool) -> list[PipelineSpec]:
    def pipeline(learner: str, floor: float | None = None, **params: Any) -> PipelineSpec:
        weighting = Weighting(floor=floor) if floor and for_extremes else None
        return PipelineSpec(learner=MethodSpec(name=learner, params=params), weighting=weighting)

    return [
        pipeline("linear", 0.05),
        pipeline("gradient_boosting", num_leaves=16, min_samples_leaf=5),
        pipeline("extra_trees", 0.05),
        pipeline("neural_network", 0.05),
        pipeline("gradient_boosting", 0.05, num_leaves=8, min_samples_leaf=5),
        pipeline("svm", 0.05, landmarks=300),
    ]
