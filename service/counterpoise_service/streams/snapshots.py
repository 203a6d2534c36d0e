"""A stream's events as a table: all of them for a download, or those that are due for a dataset."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl
from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.tables import Column, Table
from counterpoise.wording import counted
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.schemas import Dataset
from counterpoise_service.datasets.writing import CHUNK_BYTES, StagedRows
from counterpoise_service.errors import ConflictError
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.predictions.cache import read_model
from counterpoise_service.streams.answers import IS_FLAGGED, MODEL, SCORE
from counterpoise_service.streams.chunks import joined
from counterpoise_service.streams.features import definition_of
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.schemas import DueLabelsQuery, EventsQuery, SnapshotRequest
from counterpoise_service.streams.store import OpenStream

MOST_MODELS_ASKED = 5


@dataclass(frozen=True)
class DueSpan:
    """The times of the events whose labels are due."""

    since: float
    until: float
    label_delay: float
    warnings: list[str]

    @classmethod
    def of(cls, stream: StoredStream, due: DueLabelsQuery, model_delay: float | None) -> Self:
        """The delay is the request's, or else the stream's, or else `model_delay`."""
        layout, warnings = stream.layout, list[str]()
        known = [d for d in (due.label_delay, layout.label_delay, model_delay) if d is not None]
        if not known and layout.unlabelled == "ordinary":
            message = (
                "No `label_delay` is known, so even the newest unlabelled events count as "
                "ordinary. Give one if labels come late."
            )
            warnings.append(Notice("stream_delay_unknown", message))
        delay, (since, until) = known[0] if known else 0.0, layout.bounds(due)
        now = stream.present if due.as_of is None else layout.value(due.as_of)
        # A label that is due to the microsecond must not be lost to rounding.
        last = now - delay + (2 * math.ulp(now) if math.isfinite(now) else 0)
        return cls(since, min(until, last), delay, warnings)


def exported(stream: StoredStream, query: EventsQuery) -> Iterator[pl.DataFrame]:
    """The bounds are checked now, before a reply has begun."""
    answers = {MODEL: pl.String(), SCORE: pl.Float64(), IS_FLAGGED: pl.Boolean()}
    frames = stream_table(stream, *stream.layout.bounds(query), answers)

    def first(n_left: int) -> Iterator[pl.DataFrame]:
        for frame in frames:
            yield frame.head(n_left)
            if (n_left := n_left - len(frame)) <= 0:
                return

    return frames if query.limit is None else first(query.limit)


def stream_table(
    stream: StoredStream, since: float, until: float, answers: Mapping[str, pl.DataType] = {}
) -> Iterator[pl.DataFrame]:
    """The events in parts with one schema. Even when there are none, one part names the columns."""
    layout = stream.layout
    empty = layout.no_events().hstack(pl.DataFrame(schema=dict(answers)))
    changing = [n for n in layout.names if layout.storage[n] in ("count", "code")]
    for entries in stream.entries(since, until, changing):
        empty = joined([empty, entries.clear()]).select(empty.columns)
    pending = [empty]
    for events in stream.events(since, until, answers=answers):
        if sum(part.estimated_size() for part in pending) > CHUNK_BYTES / 2:
            yield joined(pending)
            pending = [empty]
        pending.append(events.select(empty.columns))
    yield joined(pending)


class Snapshot:
    """The events whose labels are due. `columns` and `warnings` are known once `frames` has run.

    Those that stay unlabelled are kept with an empty target, since a history reads them too.
    """

    def __init__(
        self, stream: StoredStream, due: DueLabelsQuery, model_delay: float | None
    ) -> None:
        self.stream, self.span = stream, DueSpan.of(stream, due, model_delay)
        self.columns: list[Column] = []
        self.warnings = list(self.span.warnings)

    def frames(self) -> Iterator[pl.DataFrame]:
        layout, span, n_rows, n_missing = self.stream.layout, self.span, 0, Counter[str]()
        for frame in map(layout.with_unlabelled, stream_table(self.stream, span.since, span.until)):
            n_missing.update({cells.name: cells.null_count() for cells in frame})
            n_rows, schema = n_rows + len(frame), frame.schema
            yield frame
        if not n_rows:
            raise InputError(f"No event is due: none is `label_delay`, {span.label_delay:g}, old.")
        if n_unknown := n_missing[layout.target]:
            message = (
                f"{counted(n_unknown, 'event')} of {n_rows:,} got no label. If you only ever hear "
                "of the positives, start the stream with `unlabelled` set to `ordinary`."
            )
            self.warnings.append(Notice("stream_labels_missing", message, n_rows=n_unknown))
        for column in layout.columns:
            kind, dtype = "id" if column.name == layout.id else column.type, schema[column.name]
            if kind == "integer" and dtype != pl.Int64:
                kind = "number" if dtype == pl.Float64 else "category"
            changes = {"type": kind, "n_missing": n_missing[column.name]}
            self.columns.append(column.model_copy(update=changes))

    def table(self) -> Table:
        return Table(pl.concat(self.frames(), rechunk=True), self.columns, self.warnings)


def stage_snapshot(
    database: Database, name: str, request: SnapshotRequest, scratch_dir: Path
) -> Callable[[Session], Dataset]:
    """Read the events that are due, and return what stores them as a dataset."""
    stream = StoredStream(database, name)
    snapshot = Snapshot(stream, request, _models_delay(database, stream))
    staged = StagedRows(snapshot.frames(), scratch_dir)

    def save(session: Session) -> Dataset:
        if (
            OpenStream(session, stream.key, locked=True).counters.generation
            != stream.row.generation
        ):
            raise ConflictError("Events were erased while the snapshot was taken. Try again.")
        name = request.name or stream.key.name
        row = staged.save(session, name, "snapshot", snapshot.columns, snapshot.warnings)
        return Dataset.model_validate(row)

    return save


def _models_delay(database: Database, stream: StoredStream) -> float | None:
    """The delay of the newest model that answered the stream, or learnt from its dataset."""
    if stream.layout.label_delay is not None:
        return None
    is_related = ModelRow.id.in_(stream.row.models) | (ModelRow.dataset_id == stream.row.dataset_id)
    with database.read() as session:
        query = select(ModelRow.id).where(is_related).order_by(ModelRow.created_at.desc())
        model_ids = session.scalars(query.limit(MOST_MODELS_ASKED)).all()
    for model_id in model_ids:
        definition = definition_of(read_model(database, model_id))
        if definition and definition.label_delay is not None:
            return definition.label_delay
    return None
