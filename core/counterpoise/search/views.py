"""A training report as tables and plots."""

from typing import TYPE_CHECKING

from counterpoise.decision.views import metric_title, metrics_grid
from counterpoise.display.blocks import Bars, Grid, Section, Sentences
from counterpoise.method import MethodSpec
from counterpoise.wording import figure

if TYPE_CHECKING:
    from counterpoise.search.results import Pairing, Report

MOST_COLUMNS_SHOWN = 30


def report_sections(report: "Report") -> list[Section]:
    members = [(pipeline_text(member), member.weight) for member in report.pipeline.members]
    tried = [(pipeline_text(e), e.score, e.weight, e.n_rows, e.seconds) for e in report.leaderboard]
    header = ["Pipeline", metric_title(report.metric), "Share of the blend", "Rows", "Seconds"]
    return [
        Section("Warnings", [Sentences(report.warnings)]),
        Section("Findings", [Sentences(report.findings)]),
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
