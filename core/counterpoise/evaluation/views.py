"""An evaluation as tables and plots."""

from itertools import groupby
from typing import TYPE_CHECKING

from counterpoise.decision.views import (
    CalibrationPoint,
    calibration_plot,
    metric_title,
    metrics_grid,
)
from counterpoise.display.blocks import Block, Grid, Plot, Section, Sentences
from counterpoise.types import Label, Task

if TYPE_CHECKING:
    from counterpoise.evaluation.results import CalibrationBin, Evaluation, ModelEvaluation


def evaluation_sections(found: "Evaluation", shown: "list[ModelEvaluation]") -> list[Section]:
    names = {each.model for each in shown}
    differences = [
        Section(f"{each.model} less {each.baseline}", [metrics_grid(each.metrics)])
        for each in found.differences
        if names & {each.model, each.baseline}
    ]
    return [
        Section("Test findings", [Sentences(found.findings)]),
        Section("Test warnings", [Sentences(found.warnings)]),
        *(section for each in shown for section in _of_model(each, found)),
        *differences,
    ]


def evaluation_calibration(bins: "list[CalibrationBin]", task: Task) -> Plot:
    points = [CalibrationPoint(at.n_rows, at.predicted, at.observed.value or 0.0) for at in bins]
    return calibration_plot(points, are_probabilities=task != "regression")


def _of_model(found: "ModelEvaluation", whole: "Evaluation") -> list[Section]:
    calibration = evaluation_calibration(found.calibration, whole.task)
    results: list[Block] = [metrics_grid(found.metrics), calibration]
    sections = [Section(f"Test results of {found.model}", results, f"On {whole.n_rows:,} rows.")]
    names = whole.segment_metrics
    for column, segments in groupby(found.segments, key=lambda segment: segment.column):
        rows = [(_name(s.value), s.n_rows, *(s.metrics[n].value for n in names)) for s in segments]
        ratios = [
            (metric_title(each.metric), each.ratio, _name(each.lowest), _name(each.highest))
            for each in found.disparities
            if each.column == column
        ]
        grids = [
            Grid([column, "Rows", *map(metric_title, names)], rows),
            Grid(["Rate", "Lowest over highest", "Lowest in", "Highest in"], ratios),
        ]
        lead = "A dash means that there are too few rows to judge."
        sections.append(Section(f"{found.model} by {column}", grids, lead))
    return sections


def _name(value: Label | None) -> str:
    return "(empty)" if value is None else str(value)
