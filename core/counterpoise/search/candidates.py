"""The pipelines that a request allows the search to start from."""

from counterpoise import catalogue
from counterpoise.method import MethodSpec, PipelineSpec
from counterpoise.search.monotone import able_pipelines
from counterpoise.search.pipeline import check_pipeline, without_resampling
from counterpoise.search.specs import TrainSpec
from counterpoise.types import Task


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
