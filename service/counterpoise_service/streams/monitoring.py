"""Live performance and drift, from the answers that a stream holds. Nothing is scored again."""

import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import orjson
import polars as pl

from counterpoise import monitoring
from counterpoise.decision import Estimate
from counterpoise.evaluation.columns import role_column
from counterpoise.evaluation.overlap import TrainingRows, training_overlap
from counterpoise.monitoring import Drift
from counterpoise.monitoring.results import Unlabelled
from counterpoise.notices import Notice
from counterpoise.tables import match_names
from counterpoise.types import Codes, Floats
from counterpoise_service.errors import ConflictError
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.streams.answers import DECISION, REPLY, SCORES, matrix
from counterpoise_service.streams.chunks import TIME, joined
from counterpoise_service.streams.features import definition_of
from counterpoise_service.streams.periods import PERIOD, Periods
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.schemas import (
    ActivityQuery,
    DueLabelsQuery,
    Moment,
    PeriodDrift,
    PeriodPerformance,
    StreamDrift,
    StreamPerformance,
)
from counterpoise_service.streams.snapshots import DueSpan

MOST_EVENTS, MOST_CELLS = 1_000_000, 30_000_000
USUAL_PERIODS = 20


@dataclass(frozen=True)
class StoredAnswers:
    """The latest events that one version answered, each with its answer."""

    stream: StoredStream
    served: ServedModel
    events: pl.DataFrame
    warnings: list[str]

    @classmethod
    def read(
        cls,
        stream: StoredStream,
        served: ServedModel,
        span: tuple[float, float],
        columns: Collection[str],
    ) -> Self:
        most = min(MOST_EVENTS, MOST_CELLS // (len(columns) + len(served.model.classes) + 1))
        names = list(match_names(columns, stream.layout.names).values())
        parts, n_held, n_all = deque[pl.DataFrame](), 0, 0
        for part in stream.events(*span, names, [DECISION, SCORES, REPLY], served.id):
            parts.append(part.with_columns(pl.col(REPLY).cast(pl.Categorical)))
            n_held, n_all = n_held + len(part), n_all + len(part)
            while n_held - len(parts[0]) >= most:
                n_held -= len(parts.popleft())
        warnings: list[str] = []
        if n_all > most:
            message = f"Only the latest {most:,} of {n_all:,} events are counted."
            warnings.append(Notice("stream_latest_only", message, n_rows=most))
        if not parts:
            message = (
                f"{served.name}:{served.version} has answered no such event in this stream. Each "
                "version is judged by its own answers, once their labels are due."
            )
            warnings.append(Notice("stream_no_answers", message))
            own: dict[str, Any] = {
                TIME: pl.Float64,
                DECISION: pl.Int16,
                SCORES: pl.List(pl.Float64),
                REPLY: pl.String,
            }
            parts.append(stream.layout.no_events().with_columns(pl.DataFrame(schema=own)))
        return cls(stream, served, joined(parts).tail(most), warnings)

    @property
    def scores(self) -> Floats:
        return matrix(self.events[SCORES]).reshape(len(self.events), self.served.model.n_scores)

    @property
    def decided(self) -> Codes:
        return self.events[DECISION].to_numpy().astype(np.intp)

    def outcomes(self, unlabelled: Unlabelled | None = None) -> "monitoring.Outcomes":
        layout, model = self.stream.layout, self.served.model
        unlabelled = unlabelled or layout.unlabelled
        # Of two classes the model knows the ordinary one. Otherwise only the stream does.
        is_filled = unlabelled == "ordinary" and len(model.classes) != 2
        outcomes = monitoring.Outcomes.of_answers(
            model,
            self.scores,
            self.decided,
            rows=layout.with_unlabelled(self.events) if is_filled else self.events,
            thresholds=self._of_reply("threshold"),
            levels=self._of_reply("level"),
            unlabelled=unlabelled,
        )
        return replace(outcomes, warnings=(*self.warnings, *outcomes.warnings))

    def drift(self) -> Drift:
        model = self.served.model
        return monitoring.check_drift(model, self.events, scores=self.scores, decided=self.decided)

    def periods(self, length: float | None) -> tuple[float, list[tuple[Moment, Self]]]:
        """The length of a period, and the start and the events of each."""
        if not len(times := self.events[TIME].to_numpy()):
            return length or 1, []
        layout = self.stream.layout
        periods = Periods(layout.is_dated, times.min(), times.max(), length, USUAL_PERIODS)
        parts = self.events.with_columns(periods.numbers()).partition_by(PERIOD)
        return periods.length, [
            (layout.moment(periods.start(part[PERIOD][0])), replace(self, events=part, warnings=[]))
            for part in sorted(parts, key=lambda part: part[PERIOD][0])
        ]

    def _of_reply(self, name: str) -> Floats:
        replies = self.events[REPLY].cast(pl.String)
        values = {text: orjson.loads(text)["fields"].get(name) for text in replies.unique()}
        return replies.replace_strict(values, default=None, return_dtype=pl.Float64).to_numpy()


def due_answers(
    stream: StoredStream, served: ServedModel, due: DueLabelsQuery, latest: int | None = None
) -> tuple[StoredAnswers, DueSpan]:
    """With `latest`, only among about that many of the stream's last entries that are due."""
    model, definition = served.model, definition_of(served)
    if match_names([model.target], stream.layout.names).get(model.target) != stream.layout.target:
        raise ConflictError(
            f"{served.name} predicts {model.target!r}, and the stream's labels are "
            f"{stream.layout.target!r}."
        )
    span = DueSpan.of(stream, due, definition.label_delay if definition else None)
    since = stream.start_of_latest(latest, span.until) if latest else span.since
    known = TrainingRows.of(model)
    columns = [*_roles(served), *(known.columns if known else ())]
    answered = StoredAnswers.read(stream, served, (since, span.until), columns)
    events, warnings = answered.events, span.warnings + answered.warnings
    # A replay of the rows that the version learnt from would flatter it.
    if len(events) and (overlap := training_overlap(model, events)) and overlap.notice:
        events = events.filter(~overlap.is_training) if overlap.is_separable else events
        warnings.append(overlap.notice)
    return replace(answered, events=events, warnings=warnings), span


def performance(
    stream: StoredStream,
    served: ServedModel,
    due: DueLabelsQuery,
    training: Mapping[str, Estimate],
    period: float | None = None,
    unlabelled: Unlabelled | None = None,
) -> StreamPerformance:
    """`training` holds the model's held-out metrics."""
    answered, span = due_answers(stream, served, due)
    length, parts = answered.periods(period)
    after, until = math.nextafter(span.until, math.inf), stream.layout.bounds(due)[1]
    waiting = stream.events(max(after, span.since), until, (), [DECISION], served.id)

    def figures(some: StoredAnswers) -> dict[str, Any]:
        return dict(monitoring.measure_performance(some.outcomes(unlabelled), training))

    return StreamPerformance(
        **figures(answered),
        label_delay=span.label_delay,
        n_waiting=sum(map(len, waiting)),
        period=length,
        periods=[PeriodPerformance(start=start, **figures(part)) for start, part in parts],
    )


def answers_for_drift(
    stream: StoredStream, served: ServedModel, span: tuple[float, float]
) -> StoredAnswers:
    columns = [*(column.name for column in served.model.columns), *_roles(served)]
    return StoredAnswers.read(stream, served, span, columns)


def drift(stream: StoredStream, served: ServedModel, query: ActivityQuery) -> StreamDrift:
    answered = answers_for_drift(stream, served, stream.layout.bounds(query))
    whole, (length, parts) = answered.drift(), answered.periods(query.period)
    return StreamDrift(
        **dict(whole) | {"warnings": [*answered.warnings, *whole.warnings]},
        period=length,
        periods=list(_drift_by_period(parts)),
    )


def _drift_by_period(parts: list[tuple[Moment, StoredAnswers]]) -> Iterator[PeriodDrift]:
    for start, part in parts:
        columns = part.drift().columns
        yield PeriodDrift(
            start=start,
            n_rows=len(part.events),
            drifted=[column.name for column in columns if column.has_drifted],
            psi=max((column.psi for column in columns), default=None),
        )


def _roles(served: ServedModel) -> list[str]:
    policy = served.model.policy
    names = [name for role in ("weight", "group") if (name := role_column(served.model, role))]
    return [*names, *(column.name for column in (policy.columns if policy else ()))]
