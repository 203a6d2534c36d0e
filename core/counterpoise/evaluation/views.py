"""An evaluation as tables and plots."""

from itertools import groupby
from typing import TYPE_CHECKING

from counterpoise.decision.views import calibration_plot, metric_title, metrics_grid
from counterpoise.display.blocks import Block, Grid, Section, Sentences
from counterpoise.types import Label, Task

if TYPE_CHECKING:
    from counterpoise.evaluation.results import Evaluation, ModelEvaluation

SEGMENT_METRICS = {
    "classification": (
        *("positive_rate", "calibration_ratio", "alert_rate", "false_positive_rate"),
        *("false_negative_rate", "precision", "roc_auc"),
    ),
    "regression": ("mean_value", "mean_prediction", "rmse", "mae", "coverage", "alert_rate"),
}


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
        *(section for each in shown for section in _of_model(each, found.task, found.n_rows)),
        *differences,
    ]


def _of_model(found: "ModelEvaluation", task: Task, n_rows: int) -> list[Section]:
    points = [(at.predicted, at.observed.value or 0.0) for at in found.calibration]
    axes = (
        ("Predicted", "True")
        if task == "regression"
        else ("Predicted probability", "Observed share")
    )
    results: list[Block] = [metrics_grid(found.metrics), calibration_plot(points, *axes)]
    sections = [Section(f"Test results of {found.model}", results, f"On {n_rows:,} rows.")]
    names = SEGMENT_METRICS[task]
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
