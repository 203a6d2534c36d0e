"""A training report as tables and plots."""

from typing import TYPE_CHECKING

import polars as pl

from counterpoise.decision.views import metric_line, metric_title, metrics_grid
from counterpoise.display.blocks import Bars, Grid, Section, Sentences
from counterpoise.display.displayed import brief
from counterpoise.method import MethodSpec
from counterpoise.wording import counted, figure

if TYPE_CHECKING:
    from counterpoise.search.results import Pairing, Report

MOST_COLUMNS_SHOWN = 30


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
    members = [(pipeline_text(member), member.weight) for member in report.pipeline.members]
    tried = [(pipeline_text(e), e.score, e.weight, e.n_rows, e.seconds) for e in report.leaderboard]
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


def pipeline_text(pipeline: "Pairing") -> str:
    """With every parameter that was set, since pipelines often differ in nothing else."""
    learner = ("weighted " if pipeline.weighting else "") + _method_text(pipeline.learner)
    if pipeline.resampler.name == "none":
        return learner
    return f"{_method_text(pipeline.resampler)} + {learner}"


def _method_text(method: MethodSpec) -> str:
    settings = ", ".join(
        f"{name}={figure(value) if isinstance(value, float) else value}"
        for name, value in method.params.items()
    )
    return f"{method.name} ({settings})" if settings else method.name
