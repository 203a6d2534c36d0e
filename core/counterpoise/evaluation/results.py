"""What an evaluation finds."""

from typing import Any

import polars as pl
from pydantic import BaseModel, Field, computed_field

from counterpoise.decision import Estimate
from counterpoise.decision.views import metric_line
from counterpoise.display.blocks import Section
from counterpoise.display.displayed import Displayed, brief
from counterpoise.evaluation.views import evaluation_sections
from counterpoise.notices import Warned, Warnings
from counterpoise.types import Label, Task

SEGMENT_METRICS = {
    "classification": (
        *("positive_rate", "calibration_ratio", "alert_rate", "false_positive_rate"),
        *("false_negative_rate", "precision", "roc_auc"),
    ),
    "regression": ("mean_value", "mean_prediction", "rmse", "mae", "coverage", "alert_rate"),
}


class Segment(BaseModel):
    """The rows that share a category, a band of a number or a period of a date."""

    column: str
    value: Label | None = Field(description="Null for the rows with a missing value in the column.")
    n_rows: int
    metrics: dict[str, Estimate]
    ratios: dict[str, Estimate] = Field(
        description="Its rates over those of the column's largest segment, which has none."
    )


class Disparity(BaseModel):
    """How far apart the segments of one column are in one rate."""

    column: str
    metric: str
    ratio: float = Field(description="The lowest rate over the highest, so 1 is parity.")
    lowest: Label | None
    highest: Label | None


class WeakSpot(BaseModel):
    """A segment that does worse than the rest of its column by more than chance explains."""

    column: str
    value: Label | None
    n_rows: int
    metric: str
    estimate: Estimate
    elsewhere: float = Field(description="The metric's mean over the column's other segments.")
    p_value: float = Field(description="Adjusted for the number of tests, by Bonferroni's rule.")


class CalibrationBin(BaseModel):
    """Rows with like predictions: their mean probability or value, and what came true."""

    n_rows: int
    predicted: float
    observed: Estimate


class ModelEvaluation(BaseModel):
    """One model's figures, under the decision that it had when it was evaluated."""

    model: str
    decision: dict[str, Any]
    n_training_rows: int | None = Field(
        description="Rows of the table that the model was trained on; null if that is not known."
    )
    metrics: dict[str, Estimate]
    calibration: list[CalibrationBin]
    segments: list[Segment]
    disparities: list[Disparity]
    weak_spots: list[WeakSpot] = Field(description="The clearest first.")


class Difference(BaseModel):
    """Each metric of `model` less that of `baseline`, on the same rows."""

    model: str
    baseline: str
    metrics: dict[str, Estimate]


class Evaluation(Displayed, Warned):
    """Models judged on the same labelled rows."""

    task: Task = Field(description="Whether the models predict classes or numbers.")
    target: str = Field(description="The column that holds the true answers.")
    n_rows: int = Field(description="The rows that have a label.")
    models: list[ModelEvaluation] = Field(description="Each model's metrics and segments.")
    differences: list[Difference] = Field(description="Each later model against the first.")
    findings: list[str] = Field(description="The main results, in sentences.")
    warnings: Warnings

    @computed_field  # type: ignore[prop-decorator]
    @property
    def segment_metrics(self) -> list[str]:
        """The few metrics that a table of segments shows."""
        return list(SEGMENT_METRICS[self.task])

    def summary(self) -> list[str]:
        name = "rmse" if self.task == "regression" else "average_precision"
        return [
            f"Evaluation of {self.target!r} on {self.n_rows:,} rows",
            *(f"{each.model}: {metric_line(name, each.metrics[name])}" for each in self.models),
            *brief(self.findings, self.warnings),
        ]

    def sections(self) -> list[Section]:
        return evaluation_sections(self, self.models)

    def to_frame(self) -> pl.DataFrame:
        """A row for each model, segment and metric. `column` is null for all rows together."""
        parts = [
            (each.model, *part)
            for each in self.models
            for part in [
                (None, None, self.n_rows, each.metrics),
                *((s.column, s.value, s.n_rows, s.metrics) for s in each.segments),
            ]
        ]
        rows = [
            (
                model,
                column,
                value if value is None else str(value),
                n,
                name,
                at.value,
                at.low,
                at.high,
            )
            for model, column, value, n, metrics in parts
            for name, at in metrics.items()
        ]
        schema = {"model": str, "column": str, "segment": str, "n_rows": int, "metric": str}
        figures = dict.fromkeys(("value", "low", "high"), float)
        return pl.DataFrame(rows, schema | figures, orient="row")
