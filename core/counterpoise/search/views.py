"""A training report as tables and plots."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import polars as pl

from counterpoise.decision.views import metric_line, metric_title, metrics_grid
from counterpoise.display.blocks import Bars, Grid, Section, Sentences
from counterpoise.display.displayed import brief
from counterpoise.method import PipelineSpec
from counterpoise.wording import counted, figure

if TYPE_CHECKING:
    from counterpoise.search.results import Pairing, Report

MOST_COLUMNS_SHOWN = 30

# The part of a pipeline, and one of its parameters as `name=value`.
Setting: TypeAlias = tuple[str, str]


def goal_text(report: "Report") -> str:
    if report.task == "regression":
        return f"Predicts {report.target!r}"
    return f"Finds {report.positive!r} in {report.target!r}"


def report_summary(report: "Report") -> list[str]:
    how = f"{counted(report.n_rows, 'row')}, {counted(len(report.pipeline.members), 'pipeline')}"
    estimate = report.metrics.get(report.metric)
    return [
        f"{goal_text(report)}: {how}, {report.seconds:.1f} s",
        *([metric_line(report.metric, estimate)] if estimate else []),
        *brief(report.findings, report.warnings),
    ]


def report_frame(report: "Report") -> pl.DataFrame:
    rows = [(name, at.value, at.low, at.high) for name, at in report.metrics.items()]
    schema = {"metric": str, "value": float, "low": float, "high": float}
    return pl.DataFrame(rows, schema, orient="row")


def report_sections(report: "Report") -> list[Section]:
    named = zip(pipeline_names(report.leaderboard), report.leaderboard, strict=True)
    tried = [(name, e.score, e.weight, e.n_rows, e.seconds) for name, e in named]
    blended = report.pipeline.members
    # An imported model has members and no leaderboard.
    members = sorted(((name, share) for name, _, share, *_ in tried if share), key=lambda m: -m[1])
    members = members or [*zip(pipeline_names(blended), (m.weight for m in blended), strict=True)]
    header = ["Pipeline", metric_title(report.metric), "Share of the blend", "Rows", "Seconds"]
    return [
        Section("Warnings", [Sentences(report.warnings)]),
        Section("Findings", [Sentences(report.findings)]),
        Section("How rows were held out", [Sentences(_validation(report))]),
        Section("Metrics", [metrics_grid(report.metrics)], "On the rows that training held out."),
        Section(
            "Importance",
            [Bars(list(report.importance.items())[:MOST_COLUMNS_SHOWN])],
            "Each column's share of what moves the scores.",
        ),
        Section("Blend", [Grid(["Pipeline", "Share"], members)]),
        Section(
            "Leaderboard",
            [Grid(header, tried)],
            "Every pipeline that was tried. The best of many scores is a little too kind.",
        ),
    ]


def _validation(report: "Report") -> list[str]:
    if (how := report.validation) is None:
        return ["This model was imported or refitted, so no training run recorded it."]
    counts = f"{how.n_rows:,} rows were tested, in {counted(how.n_folds, f'{how.scheme} fold')}."
    return [how.reason, counts] if how.reason else [counts]


def pipeline_names(pipelines: Sequence["Pairing | PipelineSpec"]) -> list[str]:
    """A name for each, with just enough settings to tell it from others of the same methods."""
    methods = [_name(pipeline, set()) for pipeline in pipelines]
    settings = [_settings(pipeline) for pipeline in pipelines]
    names, seen = [], Counter[str]()
    for pipeline, method, own in zip(pipelines, methods, settings, strict=True):
        alike = [s for m, s in zip(methods, settings, strict=True) if m == method]
        shown: set[Setting] = set()
        while telling := [one for one in own if any(one not in other for other in alike)]:
            shown.add(best := min(telling, key=lambda one: sum(one in other for other in alike)))
            alike = [other for other in alike if best in other]
        seen[name := _name(pipeline, shown)] += 1
        names.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return names


def _settings(pipeline: "Pairing | PipelineSpec") -> list[Setting]:
    weighting = pipeline.weighting.model_dump(exclude_defaults=True) if pipeline.weighting else {}
    parts = {"resampler": pipeline.resampler.params, "learner": pipeline.learner.params | weighting}
    return [
        (part, f"{name}={figure(value) if isinstance(value, float) else value}")
        for part, params in parts.items()
        for name, value in params.items()
    ]


def _name(pipeline: "Pairing | PipelineSpec", shown: set[Setting]) -> str:
    def spelt(part: str, name: str) -> str:
        settings = ", ".join(sorted(text for owner, text in shown if owner == part))
        return f"{name} ({settings})" if settings else name

    learner = ("weighted " if pipeline.weighting else "") + spelt("learner", pipeline.learner.name)
    if pipeline.resampler.name == "none":
        return learner
    return f"{spelt('resampler', pipeline.resampler.name)} + {learner}"
