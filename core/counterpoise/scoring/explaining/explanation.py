"""What a model says about why it scored rows as it did."""

from typing import Literal

from pydantic import BaseModel, Field

from counterpoise.notices import Warned, Warnings
from counterpoise.types import Label


class RowExplanation(BaseModel):
    """`baseline` and `contributions` add up to `score`."""

    prediction: float = Field(description="The probability of the explained class, or the value.")
    score: float = Field(description="The prediction on the explanation's scale.")
    baseline: float = Field(description="The mean score of the background rows.")
    contributions: dict[str, float] = Field(description="Shapley values, the largest first.")


class Explanation(Warned):
    """How far each of the table's own columns moved each row's score."""

    label: Label | None = Field(description="The class that is explained; null for regression.")
    scale: Literal["log_odds", "value"]
    rows: list[RowExplanation]
    warnings: Warnings = Field(default_factory=list)
