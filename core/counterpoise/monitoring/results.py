"""What monitoring reports."""

from pydantic import BaseModel, Field

from counterpoise.decision import Estimate


class ColumnDrift(BaseModel):
    name: str
    psi: float = Field(description="The population stability index against the training rows.")
    has_drifted: bool = Field(description="Whether `psi` is 0.1 or more, and beyond chance.")


class RareShare(BaseModel):
    """The share of the positive class, or of values that pass the level."""

    training: float
    estimate: Estimate = Field(description="In these rows, from their scores alone.")
    has_changed: bool


class Drift(BaseModel):
    """How some rows differ from those that the model learnt from."""

    n_rows: int
    columns: list[ColumnDrift] = Field(description="The most changed first.")
    rare_share: RareShare | None
    findings: list[str] = Field(description="One sentence for each kind of change.")
    warnings: list[str] = Field(description="What could not be checked.")


class Performance(BaseModel):
    """How the decisions on live rows turned out."""

    n_rows: int = Field(description="With or without a true label.")
    n_labelled: int
    n_flagged: int
    metrics: dict[str, Estimate]
    warnings: list[str]
