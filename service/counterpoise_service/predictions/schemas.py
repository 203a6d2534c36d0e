from typing import Any

import polars as pl
from pydantic import Field, Json

from counterpoise.decision import Rule
from counterpoise.errors import InputError
from counterpoise.notices import Warned, Warnings
from counterpoise.scoring.explaining.explanation import Reason, ReasonCount, reason_columns
from counterpoise.types import Label, Spec
from counterpoise_service.datasets.schemas import FileOptions


class PredictRequest(Spec):
    rows: list[dict[str, Any]] = Field(
        description="Columns match by name; null is a missing value."
    )
    decision: Rule | None = Field(default=None, description="By default, the model's own.")
    reasons: ReasonCount = 0


class DecisionOptions(Spec):
    """A decision, or its short forms, as a query or a protocol's parameters hold them."""

    threshold: float | None = Field(
        default=None, ge=0, le=1, description="Short for the rule `threshold` with this value."
    )
    level: float | None = Field(
        default=None, description="Regression: the value whose passing is the event to decide on."
    )
    decision: Json[dict[str, Any]] | None = Field(
        default=None, description="A decision as JSON, for a body that is a file."
    )

    def rule(self, in_body: dict[str, Any] | None = None) -> dict[str, Any] | None:
        """The one rule that was given, in whichever way."""
        if self.threshold is None and self.decision is None:
            return in_body
        if sum(rule is not None for rule in (in_body, self.decision, self.threshold)) > 1:
            raise InputError("Give one decision: in the body, as ?decision= or as ?threshold=.")
        short = {"rule": "threshold", "value": self.threshold}
        return short if self.decision is None else self.decision


class PredictOptions(DecisionOptions, FileOptions):
    pass


class RecordingOptions(PredictOptions):
    stream: str | None = Field(
        default=None, description="Score the rows against this stream's past, and add them to it."
    )
    reasons: ReasonCount = 0


class Prediction(Warned):
    """Lists with one item for each row, in the order sent. Each task has its own fields."""

    model: str = Field(description="The id of the version that answered.")
    threshold: float | None = Field(description="Null where the decision is not one threshold.")
    labels: list[Label] = Field(default_factory=list, description="Classification.")
    probabilities: dict[str, list[float]] = Field(
        default_factory=dict, description="Classification: by label."
    )
    values: list[float] = Field(
        default_factory=list,
        description="Regression: expected values, unless trained for `mae` or `sera`.",
    )
    extreme_values: list[float] = Field(
        default_factory=list,
        description="Regression: the predictions of least SERA, which say how large a rare value "
        "would be. They do not add up to a total.",
    )
    low: list[float] = Field(default_factory=list, description="Regression: the interval's start.")
    high: list[float] = Field(default_factory=list, description="Regression: the interval's end.")
    level: float | None = None
    side: str | None = None
    probability: list[float] = Field(
        default_factory=list, description="Regression: of a value on that `side` of `level`."
    )
    alerts: list[bool] = Field(
        default_factory=list, description="Regression: whether the decision flags the row."
    )
    expected_costs: list[float] = Field(
        default_factory=list,
        description="Under a `cost` rule with two prices: what each row's decision is expected to "
        "cost.",
    )
    reasons: list[list[Reason]] = Field(
        default_factory=list, description="If asked for: the strongest first, none if not flagged."
    )
    warnings: Warnings

    def to_frame(self) -> pl.DataFrame:
        """One row for each row that was sent."""
        most = max(map(len, self.reasons), default=0)
        return self._answers().hstack(reason_columns(self.reasons, most).get_columns())

    def _answers(self) -> pl.DataFrame:
        costs = {"expected_cost": self.expected_costs} if self.expected_costs else {}
        if self.probabilities:
            by_class = {f"probability_{label}": p for label, p in self.probabilities.items()}
            return pl.DataFrame({"label": self.labels, **by_class, **costs}, strict=False)
        names = {"value": self.values, "low": self.low, "high": self.high}
        columns: dict[str, list[Any]] = {
            **names,
            "probability": self.probability,
            "alert": self.alerts,
            **costs,
            "extreme_value": self.extreme_values,
        }
        return pl.DataFrame({k: v for k, v in columns.items() if len(v) == len(self.values)})
