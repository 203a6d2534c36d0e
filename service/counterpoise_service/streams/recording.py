"""One commit: the events of some requests are checked, scored and stored together."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from sqlalchemy import bindparam, insert, select

from counterpoise import scoring
from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.scoring.prices import read_amounts
from counterpoise.wording import counted, some_rows
from counterpoise_service.api.idempotency import ReceiptRow
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import utc_now
from counterpoise_service.errors import ConflictError, ForbiddenError
from counterpoise_service.observability.metrics import count_rows
from counterpoise_service.predictions.scoring import ScoringResult
from counterpoise_service.streams.answers import IS_FLAGGED, MODEL, RequestedModel
from counterpoise_service.streams.changes import Changes
from counterpoise_service.streams.chunks import EVENT, POSITION, TIME, joined
from counterpoise_service.streams.events import EventBatch, read_events
from counterpoise_service.streams.features import HistoryCache, columns_needed, short_until
from counterpoise_service.streams.schemas import Appended
from counterpoise_service.streams.store import OpenStream, StreamKey

Outcome: TypeAlias = Appended | ScoringResult

_RECEIPTS: Any = ReceiptRow.__table__
_FIND_RECEIPTS = select(_RECEIPTS.c["key"], _RECEIPTS.c.fingerprint, _RECEIPTS.c.reply).where(
    _RECEIPTS.c.project == bindparam("owner"),
    _RECEIPTS.c["key"].in_(bindparam("keys", expanding=True)),
)


@dataclass(slots=True, eq=False)
class PendingWrite:
    """One request's rows. Those with the same `kind` can be read as one table."""

    rows: list[Any] | pl.DataFrame
    kind: object
    scorer: RequestedModel | None = None
    skips_unknown: bool = False
    may_label: bool = True
    idempotency_key: str | None = None
    fingerprint: str = ""
    warnings: Sequence[str] = field(default_factory=tuple)


def record(
    database: Database, key: StreamKey, features: HistoryCache, submissions: list[PendingWrite]
) -> list[Outcome]:
    """All of the submissions, which are of one kind, or none. Errors number the rows of all."""
    scorer, events = submissions[0].scorer, _events(key, submissions)
    if scorer:
        features.prepare(database, key, scorer.served, events.times)
    with features.dropped_on_failure(), database.write() as session:
        stream = OpenStream(session, key, locked=True)
        outcomes = _repeated(stream, submissions)
        if new := [submission for submission in submissions if submission not in outcomes]:
            commit = _Commit(stream, features, new, _events(key, new) if outcomes else events)
            outcomes |= zip(new, commit.write(), strict=True)
    if scorer and new:
        count_rows(key.project, scorer.served.name, *commit.n_scored_and_flagged)
    return [outcomes[submission] for submission in submissions]


def _events(key: StreamKey, submissions: list[PendingWrite]) -> EventBatch:
    first = submissions[0]
    rows = list(chain(*(one.rows for one in submissions))) if submissions[1:] else first.rows
    needed = columns_needed(key, scorer.served, scorer.policy) if (scorer := first.scorer) else None
    events = read_events(key.layout, rows, needed)
    if not first.may_label and (labels := events.cells[key.layout.target]).count():
        raise ForbiddenError(
            f"Row {labels.is_not_null().arg_true()[0] + 1} has a label, which only a key with the "
            f"scope 'write' may record. Leave out {labels.name!r}."
        )
    return events


def _repeated(stream: OpenStream, submissions: list[PendingWrite]) -> dict[PendingWrite, Outcome]:
    """The outcomes of the requests whose `Idempotency-Key` has been seen."""
    by_key = {one.idempotency_key: one for one in submissions if one.idempotency_key}
    asked = {"owner": stream.key.project, "keys": list(by_key)}
    outcomes: dict[PendingWrite, Outcome] = {}
    for key, fingerprint, reply in (
        stream.connection.execute(_FIND_RECEIPTS, asked) if by_key else ()
    ):
        if (submission := by_key[key]).fingerprint != fingerprint:
            raise InputError("This Idempotency-Key was used for another request. Send a new one.")
        if submission.scorer is None:
            outcomes[submission] = Appended.model_validate(reply)
            continue
        found = stream.chunks.at(reply["positions"] if reply["stream"] == stream.key.id else ())
        if len(found) < len(set(reply["positions"])):
            raise ConflictError("This request was recorded before, and its events since deleted.")
        outcomes[submission] = submission.scorer.repeat(_in_order(found, reply["positions"]), [])
    return outcomes


def _in_order(entries: pl.DataFrame, positions: list[int]) -> pl.DataFrame:
    return entries[np.searchsorted(entries[POSITION].to_numpy(), positions)]


class _Commit:
    def __init__(
        self,
        stream: OpenStream,
        features: HistoryCache,
        submissions: list[PendingWrite],
        events: EventBatch,
    ) -> None:
        first = submissions[0]
        self._stream, self._features, self._submissions = stream, features, submissions
        self._changes = Changes(stream, events, first.scorer, first.skips_unknown)
        ends = accumulate((len(one.rows) for one in submissions), initial=0)
        self._rows = [range(start, end) for start, end in pairwise(ends)]
        self.n_scored_and_flagged = 0, 0
        self._short_until = short_until(stream, first.scorer.served) if first.scorer else -math.inf

    def write(self) -> Sequence[Outcome]:
        entries, scorer = self._changes.entries(), self._submissions[0].scorer
        warnings = [
            self._warnings(*each) for each in zip(self._submissions, self._rows, strict=True)
        ]
        outcomes: Sequence[Outcome]
        if scorer is None:
            outcomes = list(map(self._appended, self._rows, warnings))
        else:
            entries, outcomes = self._answered(scorer, entries, warnings)
        if len(entries):
            self._changes.save_ids()
            self._stream.chunks.write(entries)
            self._save_counters(entries, scorer)
        self._save_receipts(outcomes)
        return outcomes

    def _appended(self, rows: range, warnings: list[str]) -> Appended:
        changes = self._changes
        n_known, n_skipped = len(_within(changes.known, rows)), len(_within(changes.skipped, rows))
        return Appended(
            n_rows=len(rows),
            n_added=len(rows) - n_known - n_skipped,
            n_known=n_known,
            n_labelled=len(_within(changes.labelled, rows)),
            n_corrected=len(_within(changes.corrected, rows)),
            n_skipped=n_skipped,
            warnings=warnings + self._reused_ids(rows),
        )

    def _answered(
        self, scorer: RequestedModel, entries: pl.DataFrame, warnings: list[list[str]]
    ) -> tuple[pl.DataFrame, list[ScoringResult]]:
        """The entries with their answers, and each request's reply."""
        changes, results = self._changes, dict[int, ScoringResult]()
        if len(entries):
            entries, results = self._scored(scorer, entries, warnings)
        if changes.known:
            pool = joined(part for part in (changes.answered, entries) if len(part))
            for number, rows in enumerate(self._rows):
                if _within(changes.known, rows):
                    found = _in_order(pool, changes.positions[rows.start : rows.stop])
                    told = self._reused_ids(rows) + _other_versions(found)
                    results[number] = scorer.repeat(found, told)
        return entries, [results[number] for number in range(len(self._rows))]

    def _scored(
        self, scorer: RequestedModel, entries: pl.DataFrame, warnings: list[list[str]]
    ) -> tuple[pl.DataFrame, dict[int, ScoringResult]]:
        changes, model, policy = self._changes, scorer.served.model, scorer.policy
        bounds = np.searchsorted(changes.rows, [0, *(rows.stop for rows in self._rows)]).tolist()
        parts = [slice(start, end) for start, end in pairwise(bounds)]
        events = changes.whole_events(entries)
        encode, of_past = self._features.encoder(self._stream, scorer.served, entries, events)
        encoded, priced = encode(events, slice(None)), read_amounts(policy, events)
        X, noted = encoded.X, [[*encoded.warnings, *priced.warnings]] * len(parts)
        # Each request is to hear only of its own rows, which are quickest to read as they came.
        for number, part in enumerate(parts) if noted[0] and len(parts) > 1 else ():
            own = events[part] if changes.known else self._submissions[number].rows
            noted[number] = encode(own, part).warnings + read_amounts(policy, own).warnings
        scores = model.score_matrix(X)
        answers = scoring.Answers.of(model, scores, policy, priced.amounts)
        of_policy = policy.warnings if policy and policy is not model.policy else ()
        described, replies, results = dict[tuple[str, ...], str](), list[str](), {}
        for number, part in enumerate(parts):
            said = [*warnings[number], *noted[number], *of_past, *of_policy]
            if (key := tuple(said)) not in described:
                described[key] = scorer.describe(answers, said)
            replies += [described[key]] * (part.stop - part.start)
            figures = {name: values[part] for name, values in answers.figures.items()}
            found = scoring.Answers(model, answers.codes[part], figures)
            results[number] = ScoringResult(found, policy, said, X=X[part])
        columns = scorer.columns(scores, answers, replies)
        if changes.amended:
            # An entry that only brings a label must not count as a second answer.
            is_answer = entries[POSITION].is_in(changes.positions)
            columns = pl.DataFrame(columns).select(pl.when(is_answer).then(pl.all())).get_columns()
        entries = entries.hstack(columns)
        n_scored = len(entries) - entries[MODEL].null_count()
        self.n_scored_and_flagged = n_scored, int(entries[IS_FLAGGED].sum())
        return entries, results

    def _warnings(self, submission: PendingWrite, rows: range) -> list[str]:
        events, stream = self._changes.events, self._stream
        warnings = [*submission.warnings, *events.warnings]
        if (
            self._short_until > -math.inf
            and events.times[rows.start : rows.stop].min() < self._short_until
        ):
            message = (
                "The stream starts later than the model looks back, so these scores may be off. "
                "Append the earlier events, such as the rows that the model was trained on."
            )
            warnings.append(Notice("stream_past_short", message))
        if stream.layout.keep_for:
            is_old = events.times[rows.start : rows.stop] < stream.kept_from
            if n_old := int(is_old.sum()):
                message = f"{counted(n_old, 'event')} older than `keep_for` will not be kept."
                warnings.append(Notice("stream_event_expired", message, n_rows=n_old))
        return warnings

    def _reused_ids(self, rows: range) -> list[str]:
        numbers = [row - rows.start + 1 for row in _within(self._changes.retimed, rows)]
        if not numbers:
            return []
        message = (
            f"In {some_rows(numbers)} the id is that of a stored event with another time. The "
            "stored event stands. Give each event an id of its own."
        )
        return [Notice("stream_id_reused", message, rows=numbers[:100])]

    def _save_counters(self, entries: pl.DataFrame, scorer: RequestedModel | None) -> None:
        changes, counters, now = self._changes, self._stream.counters, utc_now()
        new = entries.filter(pl.col(POSITION) == pl.col(EVENT)) if changes.amended else entries
        n_labelled = len(new) - new[self._stream.layout.target].null_count() + len(changes.labelled)
        counters.head += len(entries)
        counters.n_events += len(new)
        counters.n_labelled += n_labelled
        if len(new):
            times = new[TIME].to_numpy()
            known = [time for time in (counters.oldest, counters.newest) if time is not None]
            extent = [*known, float(times.min()), float(times.max())]
            counters.oldest, counters.newest, counters.last_event_at = min(extent), max(extent), now
        if n_labelled or changes.corrected:
            counters.last_label_at = now
        if scorer and scorer.served.id not in counters.models:
            counters.models.append(scorer.served.id)
        self._stream.save()

    def _save_receipts(self, outcomes: Sequence[Outcome]) -> None:
        key, receipts = self._stream.key, []
        for submission, rows, outcome in zip(self._submissions, self._rows, outcomes, strict=True):
            if submission.idempotency_key is None:
                continue
            reply = {"stream": key.id, "positions": self._changes.positions[rows.start : rows.stop]}
            receipts.append(
                {
                    "project": key.project,
                    "key": submission.idempotency_key,
                    "fingerprint": submission.fingerprint,
                    "reply": outcome.model_dump() if isinstance(outcome, Appended) else reply,
                }
            )
        if receipts:
            self._stream.connection.execute(insert(_RECEIPTS), receipts)


def _within(ascending: list[int], rows: range) -> list[int]:
    return ascending[bisect_left(ascending, rows.start) : bisect_left(ascending, rows.stop)]


def _other_versions(answers: pl.DataFrame) -> list[str]:
    if len(models := answers[MODEL].unique(maintain_order=True)) == 1:
        return []
    message = (
        "Some events were answered before, by another version, and keep that answer. `model` and "
        "`threshold` are those of the first row."
    )
    return [Notice("stream_answers_mixed", message, models=models.to_list())]
