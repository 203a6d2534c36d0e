"""What reports say of history."""

from typing import Any

from pydantic import BaseModel, Field


class HistorySummary(BaseModel):
    """What a model reads of earlier rows. Lengths of time are in the units of `gap`."""

    time: str
    entities: list[str]
    links: list[tuple[str, str]]
    own_clock: bool = Field(description="Whether `time` starts again for each entity.")
    label_delay: float | None
    reach: float = Field(description="How far back the features look, the delay included.")
    features: list[str]
    n_tried: int = Field(description="The features that these were chosen from.")
    n_stored_rows: int = Field(description="The training rows that the model keeps as its past.")
    finding: str


class HistoryTrial(BaseModel):
    """A quick model on later rows or new entities, without history and with it."""

    metric: str
    without_history: float
    with_history: float = Field(description="With features that read no label.")
    with_labels: float | None = Field(description="With labels too, if each were known at once.")
    helps: bool
    request: dict[str, Any] = Field(description="The fields to add to a request to train.")
    finding: str
