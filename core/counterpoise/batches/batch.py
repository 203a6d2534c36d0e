"""Score a table of any length, a partition at a time, on this machine's cores or on Dask's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from counterpoise.batches.results import BadRow, BatchReport
from counterpoise.errors import InputError, TableError
from counterpoise.history import Events, FeatureValues
from counterpoise.monitoring.drift import PARTITION_SAMPLE_ROWS, DriftCounts
from counterpoise.monitoring.reference import SAMPLE_ROWS, Reference
from counterpoise.notices import Notice, code_of
from counterpoise.scoring import Answers, Model, Policy
from counterpoise.scoring.capacity import Selection
from counterpoise.scoring.lags import LagHistory
from counterpoise.scoring.past import StoredEvents
from counterpoise.scoring.prices import read_amounts
from counterpoise.scoring.shortlist import Piece, Shortlist
from counterpoise.search.parallel import Workers
from counterpoise.tables import as_written, match_names
from counterpoise.tables.table import no_such_column
from counterpoise.types import class_key
from counterpoise.wording import counted

MAX_BAD_ROWS_LISTED = 1000


class Batch:
    """Score a table of any length, a frame at a time, in the order of its rows.

    Parameters
    ----------
    model : Model
        The model that scores.
    names : sequence of str
        The table's columns.
    keep : sequence of str, optional
        Columns to copy into the result, such as an id.
    policy : Policy, optional
        What decides, in place of the model's own policy.
    selection : Selection, optional
        Return only the flagged or top rows, or add reasons.

    Attributes
    ----------
    report : BatchReport
        Counts of rows, alerts and bad rows, and drift. It is whole once all frames are taken.

    Examples
    --------
    >>> import polars as pl
    >>> from counterpoise import train
    >>> from counterpoise.batches import Batch
    >>> rows = pl.DataFrame({"heat": [x % 50 / 2 for x in range(200)]})
    >>> labelled = rows.with_columns(fault=pl.col("heat") > 21)
    >>> model = train(labelled, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> pl.concat(Batch(model, rows.columns).score(lambda: [rows])).shape
    (200, 3)
    """

    def __init__(
        self,
        model: Model,
        names: Sequence[str],
        keep: Sequence[str] = (),
        policy: Policy | None = None,
        selection: Selection | None = None,
    ) -> None:
        policy = policy or model.policy
        if model.history is None or isinstance(model.history, StoredEvents):
            model.encode(pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
        read_amounts(policy, pl.DataFrame(schema=dict.fromkeys(names, pl.String)))
        self.report = BatchReport(decision=policy.describe() if policy else None)
        if policy and policy is not model.policy:
            self.report.warnings += policy.warnings
        answered = Answers.empty(model, policy)
        shortlist = Shortlist(selection or Selection(), model, policy, names)
        taken = [*answered.columns(), *shortlist.added]
        self.kept = self._kept_names([*keep, *shortlist.per], names, taken)
        self._task = _Task(model.with_policy(policy), Reference.of(model), self.kept, shortlist)

    def score(
        self, read: Callable[[], Iterable[pl.DataFrame]], scheduler: str | None = None
    ) -> Iterator[pl.DataFrame]:
        """Yield the answers, as frames.

        Parameters
        ----------
        read : callable
            Gives the table's Polars frames from the start. A model with history calls it twice.
        scheduler : str, optional
            The address of a Dask scheduler to score on.
        """
        shortlist, self.report.n_returned = self._task.shortlist, 0
        for frame in shortlist.joined(self._pieces(read, scheduler)):
            self.report.n_returned += frame.height
            yield frame
        self.report.warnings += shortlist.warnings

    def _pieces(
        self, read: Callable[[], Iterable[pl.DataFrame]], scheduler: str | None
    ) -> Iterator[Piece]:
        task = replace(self._task, model=_with_lags(self._task.model, read))
        report, histogram = self.report, None
        with Workers(task, scheduler, fits=False) as workers:
            for part in workers.map(_score_partition, self._partitions(read)):
                self._note(part)
                histogram = histogram + part.histogram if histogram else part.histogram
                yield part.piece
        if report.bad_rows and report.n_bad_rows == report.n_rows:
            raise TableError(f"No row could be scored. {report.bad_rows[0].error}")
        if report.bad_rows:
            sentence = f"{counted(report.n_bad_rows, 'bad row')} got no answer."
            report.warnings.append(
                Notice("bad_rows_unanswered", sentence, n_rows=report.n_bad_rows)
            )
        report.drift = histogram.drift(task.model, task.reference) if histogram else None

    def _partitions(self, read: Callable[[], Iterable[pl.DataFrame]]) -> Iterator["_Partition"]:
        """A model with a past reads the whole table first, so that no feature depends on a cut."""
        past = self._task.model.history
        if not isinstance(past, StoredEvents):
            yield from (_Partition(first_row, cells) for first_row, cells in _numbered(read()))
            return
        parts = [past.definition.read_leniently(cells, row) for row, cells in _numbered(read())]
        if not parts:
            return
        features_of, warnings = past.backtest(Events.concat([part[0] for part in parts]))
        for (first_row, cells), (events, bad_rows) in zip(_numbered(read()), parts, strict=True):
            values, stale = features_of(events)
            # One warning of each kind, however many partitions it is true of.
            warnings += [text for text in stale if code_of(text) not in map(code_of, warnings)]
            yield _Partition(first_row, cells, FeatureValues(values, [*warnings]), bad_rows)

    def _note(self, part: "_Scored") -> None:
        report = self.report
        report.n_rows += part.n_rows
        for key, n_given in part.n_by_label.items():
            report.n_by_label[key] = report.n_by_label.get(key, 0) + n_given
        report.n_flagged += part.n_flagged
        report.n_bad_rows += part.n_bad_rows
        report.bad_rows += part.bad_rows[: MAX_BAD_ROWS_LISTED - len(report.bad_rows)]
        report.warnings += [text for text in part.warnings if text not in report.warnings]

    def _kept_names(
        self, keep: Sequence[str], names: Sequence[str], answered: list[str]
    ) -> dict[str, str]:
        """Each kept column's name in the result, by its name in the table."""
        found, kept = match_names(keep, names), dict[str, str]()
        for wanted in dict.fromkeys(keep):
            if wanted not in found:
                raise InputError(f"Cannot keep {wanted!r}. {no_such_column(wanted, list(names))}")
            if (name := found[wanted]) in kept:
                continue
            while name in answered or name in kept.values():
                name += "_input"
            if name != found[wanted]:
                sentence = f"The column {wanted!r} is kept as {name!r}."
                renamed = Notice("kept_column_renamed", sentence, column=wanted, kept_as=name)
                self.report.warnings.append(renamed)
            kept[found[wanted]] = name
        return kept


@dataclass(frozen=True)
class _Task:
    model: Model
    reference: Reference
    kept: dict[str, str]
    shortlist: Shortlist


class _Partition(NamedTuple):
    first_row: int
    cells: pl.DataFrame
    features: FeatureValues | None = None
    bad_rows: dict[int, str] | None = None


class _Scored(NamedTuple):
    piece: Piece
    n_rows: int
    n_by_label: dict[str, int]
    n_flagged: int
    n_bad_rows: int
    bad_rows: list[BadRow]
    warnings: list[str]
    histogram: DriftCounts


def _score_partition(task: _Task, partition: _Partition) -> _Scored:
    (first_row, cells, features, unread), model = partition, task.model
    encoded = model.encode(cells, first_row=first_row, lenient=True, features=features)
    priced = read_amounts(model.policy, cells, first_row, lenient=True)
    errors = priced.bad_rows | encoded.bad_rows | (unread or {})
    X, bad = encoded.X, sorted(errors)
    is_good = np.ones(cells.height, dtype=bool)
    is_good[bad] = False
    X = X[is_good] if bad else X
    scores = model.score_matrix(X)
    amounts = priced.amounts.take(is_good) if priced.amounts else None
    answers = Answers.of(model, scores, model.policy, amounts)
    answered = answers.to_frame()
    if bad:
        places = pl.Series(is_good.cumsum() - 1).scatter(bad, None)
        answered = pl.DataFrame([column.gather(places) for column in answered])
    kept = [as_written(cells, name).alias(alias) for name, alias in task.kept.items()]
    n_sampled = SAMPLE_ROWS if first_row == 1 else PARTITION_SAMPLE_ROWS
    n_given = np.bincount(answers.codes, minlength=len(model.classes)).tolist()
    return _Scored(
        task.shortlist.cut(pl.DataFrame([*kept, *answered]), cells, first_row, is_good, X, answers),
        cells.height,
        dict(zip(map(class_key, model.classes), n_given, strict=False)),
        answers.n_flagged,
        len(bad),
        [BadRow(row=first_row + at, error=errors[at]) for at in bad[:MAX_BAD_ROWS_LISTED]],
        encoded.warnings + priced.warnings,
        DriftCounts.take(
            model, task.reference, cells.filter(is_good), scores, answers.codes, n_sampled
        ),
    )


def _numbered(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[int, pl.DataFrame]]:
    first_row = 1
    for frame in frames:
        yield first_row, frame
        first_row += frame.height


def _with_lags(model: Model, read: Callable[[], Iterable[pl.DataFrame]]) -> Model:
    """A forecaster learns all the table's targets first, so that no lag depends on a partition."""
    if not isinstance(lags := model.history, LagHistory):
        return model
    wanted, parts = [column.name for column in lags.columns], []
    for frame in read():
        if match_names(lags.lag_names, frame.columns):
            return model
        parts.append(frame[list(match_names(wanted, frame.columns).values())])
    return replace(model, history=lags.extended(pl.concat(parts, how="vertical_relaxed")))
