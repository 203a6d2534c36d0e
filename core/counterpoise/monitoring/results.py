"""What monitoring reports."""

from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, Field, computed_field, model_validator

from counterpoise.decision import Estimate
from counterpoise.notices import Warned, WarningDetail, Warnings, details_of, from_details

Unlabelled: TypeAlias = Literal["unknown", "ordinary", "random"]


class WithFindings(Warned):
    """`findings` say what is wrong, the gravest first, and `warnings` what could not be judged."""

    findings: Warnings = Field(default=[], description="What is wrong, the gravest first.")
    warnings: Warnings = Field(description="What could not be judged, and why.")

    @computed_field(description="Each of `findings`, with its code.")  # type: ignore[prop-decorator]
    @property
    def finding_details(self) -> list[WarningDetail]:
        return [WarningDetail(**detail) for detail in details_of(self.findings)]

    @model_validator(mode="before")
    @classmethod
    def _restore_codes_of_findings(cls, data: Any) -> Any:
        if isinstance(data, dict) and "finding_details" in data:
            return data | {"findings": from_details(data["finding_details"])}
        return data


class ColumnDrift(BaseModel):
    name: str
    psi: float = Field(description="The population stability index of what has changed most.")
    has_drifted: bool = Field(description="Whether a change is both large and beyond chance.")
    changes: list[str] = Field(default=[], description="What has drifted, such as `hours`.")


class RareShare(BaseModel):
    """The share of the positive class, or of values that pass the level."""

    training: float = Field(description="At the weights and prevalence of training.")
    estimate: Estimate = Field(description="In these rows, from their scores alone.")
    has_changed: bool


class AlertShare(BaseModel):
    """The share of rows that are flagged."""

    training: float
    value: float
    has_changed: bool


class Drift(WithFindings):
    """How some rows differ from those that the model learnt from."""

    n_rows: int
    columns: list[ColumnDrift] = Field(description="The most changed first.")
    rare_share: RareShare | None
    alert_rate: AlertShare | None = None


class Figures(BaseModel):
    """Metrics, with the threshold that they were measured at."""

    threshold: float | None = Field(description="Null where the decision is not one threshold.")
    metrics: dict[str, Estimate]


class Performance(WithFindings):
    """How the decisions on live rows turned out."""

    n_rows: int = Field(description="With or without a true label, each counted once.")
    n_labelled: int
    n_flagged: int
    metrics: dict[str, Estimate] = Field(description="Of the decisions as they were made.")
    thresholds: list[float] = Field(default=[], description="Those that they were made at.")
    training: Figures | None = Field(
        default=None, description="On held-out rows, under the present decision."
    )
    present: Figures | None = Field(
        default=None,
        description="On the live rows, under the present decision, if they were decided otherwise.",
    )
