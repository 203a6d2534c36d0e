"""The pipelines that a request allows the search to start from."""

from collections.abc import Sequence

import numpy as np

from counterpoise import catalogue
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.scoring.blocks import dense_columns
from counterpoise.search.monotone import able_pipelines
from counterpoise.search.pipeline import check_pipeline, traits_of, without_resampling
from counterpoise.search.specs import TrainSpec
from counterpoise.types import Matrix, Task

# A category of more values than this is a kind of identifier.
MANY_VALUES = 100
FOR_CATEGORIES = [
    PipelineSpec(learner=MethodSpec(name="category_boosting", params=params))
    for params in ({}, {"max_columns": 1, "max_features": 0.5})
]


def check_methods(spec: TrainSpec, task: Task) -> None:
    if spec.pipeline is not None:
        check_pipeline(spec.pipeline, task)
    for name in spec.learners or ():
        catalogue.find("learner", name, task)
    for name in spec.resamplers or ():
        catalogue.find("resampler", name, task)


def allowed_candidates(
    suggested: list[PipelineSpec], spec: TrainSpec, task: Task
) -> list[PipelineSpec]:
    """Every method that the request names, and before a resampled pipeline its plain twin."""
    suggested = able_pipelines(suggested, spec, task)
    if spec.learners is not None:
        suggested = [p for p in suggested if p.learner.name in spec.learners]
        absent = [name for name in spec.learners if all(p.learner.name != name for p in suggested)]
        suggested += [PipelineSpec(learner=MethodSpec(name=name)) for name in absent]
    if spec.resamplers is not None:
        # The quick first pipeline is seldom the strongest.
        second = suggested[min(1, len(suggested) - 1)]
        asked = [
            PipelineSpec(resampler=MethodSpec(name=n), learner=second.learner, text=second.text)
            for n in spec.resamplers
        ]
        kept = [
            p if p.resampler.name in spec.resamplers else without_resampling(p) for p in suggested
        ]
        suggested = [*kept[:2], *asked, *kept[2:]]
    candidates: list[PipelineSpec] = []
    for pipeline in suggested:
        for each in (without_resampling(pipeline), pipeline):
            if each not in candidates:
                candidates.append(each)
    return candidates


def with_categories(
    suggested: list[PipelineSpec], X: Matrix, categorical: Sequence[int], task: Task
) -> list[PipelineSpec]:
    """The pipelines, joined by those that suit the table's categories."""
    sizes = [len(np.unique(dense_columns(X, np.array([at])))) for at in categorical]
    if max(sizes, default=0) <= MANY_VALUES:
        return suggested
    first, second, *rest = (_for_identifiers(pipeline, task) for pipeline in suggested)
    best, *others = FOR_CATEGORIES
    return [first, best, second, *rest[:2], *others, *rest[2:]]


def _for_identifiers(pipeline: PipelineSpec, task: Task) -> PipelineSpec:
    """The pipeline as it suits a category of very many values."""
    params = dict(traits_of(pipeline, task).for_identifiers) | pipeline.learner.params
    learner = MethodSpec(name=pipeline.learner.name, params=params)
    return pipeline.model_copy(update={"learner": learner})
