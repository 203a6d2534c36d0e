"""Prometheus gauges of a project's streams, and of the versions that answer them."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock

from prometheus_client.core import Metric
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from counterpoise import monitoring
from counterpoise.errors import CounterpoiseError
from counterpoise_service.api.caller import Caller
from counterpoise_service.database.rows import utc_now
from counterpoise_service.monitoring.labels import monitored
from counterpoise_service.observability.metrics import gauge
from counterpoise_service.streams.monitoring import answers_for_drift, due_answers
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.schemas import DueLabelsQuery

MOST_STREAMS, MOST_VERSIONS, LATEST_ENTRIES = 50, 4, 100_000
# Figures are measured again only after this many times what they last took.
REST_FACTOR = 20

_OF_STREAM = {
    "stream_events": "Events in the stream.",
    "stream_event_age_seconds": "The time since the stream last received an event.",
    "stream_label_age_seconds": "The time since the stream last received a label.",
}
_OF_VERSION = {
    "live_precision": "On the version's latest answers whose labels are due.",
    "live_recall": "On the version's latest answers whose labels are due.",
    "drift_psi": "The largest stability index of any column, in the version's latest answers.",
    "drifted_columns": "The columns that have drifted, in the version's latest answers.",
}


@dataclass(frozen=True)
class _Measured:
    state: tuple[int, int]
    rests_until: float
    samples: list[tuple[str, list[str], float]]


_measured: dict[str, dict[str, _Measured]] = {}
_measuring = Lock()


def stream_gauges(caller: Caller) -> Iterator[Metric]:
    """A figure that is undefined has no sample."""
    try:
        with caller.database.read() as session:
            query = select(StreamRow).order_by(StreamRow.created_at.desc()).limit(MOST_STREAMS)
            rows = session.scalars(query).all()
        with _measuring:
            known = _measured.get(caller.project, {})
            known = {row.id: _current(caller, row, known.get(row.id)) for row in rows}
            _measured[caller.project] = known
    except SQLAlchemyError:
        return
    samples = [sample for row in rows for sample in (*_of_stream(row), *known[row.id].samples)]
    for name, meaning in (_OF_STREAM | _OF_VERSION).items() if rows else ():
        labels = ["project", "stream", *["model", "version"] * (name in _OF_VERSION)]
        yield gauge(name, meaning, labels, (each[1:] for each in samples if each[0] == name))


def _of_stream(row: StreamRow) -> Iterator[tuple[str, list[str], float]]:
    yield "stream_events", [row.project, row.name], row.n_events
    now = utc_now()
    for kind, moment in (("event", row.last_event_at), ("label", row.last_label_at)):
        if moment is not None:
            age = max((now - moment).total_seconds(), 0)
            yield f"stream_{kind}_age_seconds", [row.project, row.name], age


def _current(caller: Caller, row: StreamRow, last: _Measured | None) -> _Measured:
    start, state = time.monotonic(), (row.head, row.generation)
    if last and (last.state == state or start < last.rests_until):
        return last
    samples: list[tuple[str, list[str], float]] = []
    for model_id in row.models[-MOST_VERSIONS:]:
        # The model or the stream may be gone, or the model have another target.
        with suppress(CounterpoiseError):
            for sample in _of_version(caller, row, model_id):
                samples.append(sample)
    end = time.monotonic()
    return _Measured(state, end + REST_FACTOR * (end - start), samples)


def _of_version(
    caller: Caller, row: StreamRow, model_id: str
) -> Iterator[tuple[str, list[str], float]]:
    served, stream = caller.model(model_id), StoredStream(caller.database, row.id)
    served = replace(served, model=monitored(caller, served))
    labels = [row.project, row.name, served.name, str(served.version)]
    span = stream.start_of_latest(LATEST_ENTRIES), math.inf
    if columns := answers_for_drift(stream, served, span).drift().columns:
        yield "drift_psi", labels, max(column.psi for column in columns)
        yield "drifted_columns", labels, sum(column.has_drifted for column in columns)
    outcomes = due_answers(stream, served, DueLabelsQuery(), LATEST_ENTRIES)[0].outcomes()
    metrics = monitoring.measure_performance(outcomes).metrics
    for name in ("precision", "recall"):
        if (value := metrics[name if served.model.classes else f"alert_{name}"].value) is not None:
            yield f"live_{name}", labels, value
