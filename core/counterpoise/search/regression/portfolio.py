"""The pipelines that a search for values starts from."""

from typing import Any, Literal, TypeAlias

from counterpoise.method import MethodSpec, PipelineSpec, Weighting

# What a model's values are: each row's expected value, its median, or its least SERA.
Aim: TypeAlias = Literal["mean", "median", "extreme"]


def pipeline(learner: str, floor: float | None = None, **params: Any) -> PipelineSpec:
    """A learner, with relevance weights if they have a `floor`."""
    weighting = None if floor is None else Weighting(floor=floor)
    return PipelineSpec(learner=MethodSpec(name=learner, params=params), weighting=weighting)


def starting_pipelines(aim: Aim) -> list[PipelineSpec]:
    """For the extremes, unweighted members learn the shape and the adjustment then bends it."""
    floor = 0.05 if aim == "extreme" else None
    loss: dict[str, Any] = {"loss": "absolute"} if aim == "median" else {}
    boosting = {"min_samples_leaf": 5, "learning_rate": 0.08, "max_features": 0.6}
    random_cuts = {"min_samples_leaf": 2, "learning_rate": 0.1, "extra_trees": True}
    # Where predictions are precise, weights bias little and spend the effort on the largest errors.
    weighted = [
        pipeline("neural_network", 0.1, l2=0.3, effort=2.0),
        pipeline("gradient_boosting", 0.05, num_leaves=6, subsample=0.8, **boosting),
    ]
    return [
        pipeline("linear", floor),
        pipeline("gradient_boosting", floor, num_leaves=6, subsample=0.8, **boosting),
        pipeline("neural_network", floor and 2 * floor, l2=0.3, effort=2.0),
        pipeline("gradient_boosting", num_leaves=16, **boosting, **loss),
        pipeline("extra_trees", floor, n_estimators=60, min_samples_leaf=2, max_features=0.7),
        *(weighted if aim == "mean" else ()),
        pipeline("neural_network"),
        pipeline("svm", floor, landmarks=300, epsilon=0.3),
        pipeline("gradient_boosting", num_leaves=12, categories="rates", **random_cuts, **loss),
        pipeline("linear", floor, C=0.05, scaling="quantile"),
        pipeline("svm", landmarks=300, C=10.0, epsilon=0.05),
        pipeline("neural_network", floor, l2=10.0, scaling="quantile"),
        PipelineSpec(
            resampler=MethodSpec(name="smogn"),
            learner=MethodSpec(name="gradient_boosting", params={"num_leaves": 16, **boosting}),
        ),
    ]
