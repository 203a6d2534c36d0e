"""What a caller asks of a comparison."""

import re
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BeforeValidator, Field, model_validator

from counterpoise.decision import ClassMetric, Rule
from counterpoise.decision.money import cost_columns
from counterpoise.method import PipelineSpec
from counterpoise.types import Label, Spec, Task
from counterpoise.validation.specs import StructureSpec

Metric: TypeAlias = ClassMetric | Literal["sera", "rmse", "mae"]


class Entrant(PipelineSpec):
    """A pipeline in a comparison."""

    name: str | None = Field(
        default=None,
        min_length=1,
        max_length=200,
        description="What the results call it; by default, its methods.",
    )


class Protocol(Spec):
    """Cross-validation, repeated on fresh folds. Periods of time cannot be dealt afresh."""

    repeats: int = Field(default=1, ge=1, le=20)
    folds: int = Field(default=5, ge=2, le=20)


def _from_short_form(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    if not (found := re.fullmatch(r"(\d{1,3})x(\d{1,3})", given.strip().lower())):
        raise ValueError('give repeats and folds, as in "5x2" or "3x10"')
    return {"repeats": found[1], "folds": found[2]}


class CompareSpec(StructureSpec):
    """A request to compare pipelines. Every table must have the columns that it names."""

    pipelines: list[Entrant] = Field(min_length=2, max_length=50)
    protocol: Annotated[
        Protocol, BeforeValidator(_from_short_form, json_schema_input_type=Protocol | str)
    ] = Field(
        default=Protocol(repeats=5, folds=2),
        description='Repeats and folds, for short "5x2" (the default) or "3x10".',
    )
    task: Task | None = Field(default=None, description="By default, inferred from the target.")
    positive: Label | None = Field(
        default=None, description="The class of interest; by default, each table's rarest."
    )
    metric: Metric | None = Field(
        default=None,
        description="What decides: by default `average_precision`, or for regression `sera`.",
    )
    other_metrics: list[Metric] = Field(
        default_factory=list, max_length=16, description="Analyse these too, from the same fits."
    )
    calibrate: bool = Field(
        default=True,
        description="Calibrate and decide on the other folds, as training does. False takes a "
        "learner's own probabilities and its most probable class.",
    )
    decision: Rule | None = Field(
        default=None, description="How probabilities become labels; by default, the best F1."
    )
    alpha: float = Field(default=0.05, gt=0, le=0.5, description="The level of significance.")
    fit_budget_s: float = Field(
        default=60, gt=0, le=86_400, description="A cap on each fit of a learner that can stop."
    )

    @model_validator(mode="before")
    @classmethod
    def _accept_plain_pipelines(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("pipelines"), list):
            plain = [dict(p) if isinstance(p, PipelineSpec) else p for p in given["pipelines"]]
            return given | {"pipelines": plain}
        return given

    @model_validator(mode="after")
    def _require_agreement(self) -> Self:
        if cost_columns(self.decision):
            raise ValueError("costs from a column are compared by an evaluation of trained models")
        if self.decision is not None and not self.calibrate:
            raise ValueError("a `decision` needs true probabilities, so leave `calibrate` on")
        return self
