from datetime import datetime
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field

from counterpoise.decision import Estimate
from counterpoise.monitoring import Drift, Performance
from counterpoise.notices import Warned, Warnings
from counterpoise.tables import Column, OutputFormat
from counterpoise.types import Label, Spec
from counterpoise_service.datasets.schemas import MAX_NAME_LENGTH
from counterpoise_service.models.schemas import ModelName
from counterpoise_service.predictions.schemas import PredictOptions
from counterpoise_service.schemas import PRINTABLE, OnDataset, Resource

# An event's time: a date in UTC, or a number where the column holds numbers.
Moment: TypeAlias = Annotated[float | datetime, Field(union_mode="left_to_right")]
MAX_PERIODS = 1000


class StreamOptions(Spec):
    time: str = Field(description="The column of dates or numbers that orders the events.")
    target: str = Field(description="The column of labels, which may come later than the event.")
    id: str | None = Field(
        default=None,
        description="A column that identifies an event. Late labels need it, and it makes a "
        "repeated event count once.",
    )
    unlabelled: Literal["unknown", "ordinary"] = Field(
        default="unknown", description="What an event is once its label is due and none came."
    )
    ordinary: Label | None = Field(
        default=None, description="The class that `ordinary` means; by default, the commonest."
    )
    label_delay: float | None = Field(
        default=None,
        ge=0,
        description="How long after an event its label is due: days for dates, otherwise in the "
        "units of `time`. By default, what the stream's models were trained with.",
    )
    keep_for: float | None = Field(
        default=None,
        gt=0,
        description="Events this much older than the newest are deleted, in the units of "
        "`label_delay`. By default all are kept.",
    )


class StreamRequest(OnDataset, StreamOptions):
    """Starts a stream with a dataset's columns and rows."""

    name: ModelName


class Stream(Resource):
    """A named log of events."""

    name: str
    dataset_id: str
    time: str
    target: str
    id_column: str | None = Field(description="The `id` that the stream was started with.")
    unlabelled: Literal["unknown", "ordinary"]
    ordinary: Label | None
    label_delay: float | None
    keep_for: float | None
    columns: list[Column]
    classes: list[Label] = Field(description="The labels that are taken. Empty if any is.")
    n_events: int
    n_labelled: int
    oldest: Moment | None = Field(description="The time of the earliest event.")
    newest: Moment | None
    last_event_at: datetime | None = Field(description="When an event last arrived.")
    last_label_at: datetime | None
    models: list[str] = Field(description="The ids of the versions that have answered.")


class EventRows(Spec):
    rows: list[dict[str, Any]] = Field(description="Events, or an `id` and a label for each.")


class AppendOptions(PredictOptions):
    unknown_ids: Literal["refuse", "skip"] = Field(
        default="refuse", description="What to do about a label whose event the stream lacks."
    )


class Appended(Warned):
    """What became of the rows. All of it is stored by the time this is answered."""

    n_rows: int
    n_added: int = Field(description="New events.")
    n_known: int = Field(description="Rows whose `id` the stream had already.")
    n_labelled: int = Field(description="Events that got their first label.")
    n_corrected: int = Field(description="Events whose label changed.")
    n_skipped: int = Field(description="Labels whose event the stream lacks.")
    warnings: Warnings


class TimeRange(Spec):
    since: Moment | None = Field(default=None, description="Only events from this time on.")
    until: Moment | None = Field(default=None, description="Only events before this time.")


class DueLabelsQuery(TimeRange):
    label_delay: float | None = Field(default=None, ge=0, description="By default, the stream's.")
    as_of: Moment | None = Field(
        default=None,
        description="The time by which labels are due. By default, that of the newest event.",
    )


class EventsQuery(TimeRange):
    format: OutputFormat = "csv"
    limit: int | None = Field(default=None, ge=0, lt=2**53, description="By default, all events.")


class SnapshotRequest(DueLabelsQuery):
    name: str | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_NAME_LENGTH,
        pattern=PRINTABLE,
        description="The dataset's name. By default, the stream's.",
    )


class EraseQuery(Spec):
    column: list[str] = Field(
        min_length=1, description="The column that names it. Repeat this for each of its roles."
    )
    value: str = Field(min_length=1, description="The card, patient or event to forget.")


class Erased(Warned):
    n_events: int = Field(description="The events deleted, with their labels and answers.")
    warnings: Warnings


class ActivityQuery(TimeRange):
    period: float | None = Field(
        default=None, gt=0, description="The length of a period, in the units of `label_delay`."
    )


class DriftQuery(ActivityQuery):
    stream: str = Field(description="The stream that holds the model's answers.")


class PeriodActivity(BaseModel):
    start: Moment
    n_events: int
    n_answered: int
    n_flagged: int = Field(description="By the first model that answered each event.")
    n_labelled: int
    n_positive: int | None = Field(description="Labels other than the ordinary class.")


class Activity(BaseModel):
    """A stream's events, alerts and labels, by the time of the event."""

    period: float
    periods: list[PeriodActivity]


class PeriodPerformance(BaseModel):
    start: Moment
    n_rows: int
    n_labelled: int
    n_flagged: int
    metrics: dict[str, Estimate]


class StreamPerformance(Performance):
    """How a version's answers in a stream turned out, on the events whose labels are due."""

    label_delay: float
    n_waiting: int = Field(description="Answered events whose labels are not yet due.")
    period: float
    periods: list[PeriodPerformance]


class PeriodDrift(BaseModel):
    start: Moment
    n_rows: int
    drifted: list[str] = Field(description="The columns that had drifted in this period.")
    psi: float | None = Field(description="The largest stability index of any column.")


class StreamDrift(Drift):
    """How the events that a version answered differ from its training rows."""

    period: float
    periods: list[PeriodDrift]
