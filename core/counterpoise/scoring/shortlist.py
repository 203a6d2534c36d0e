"""Apply a `Selection` to a table that is scored a partition at a time."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from counterpoise.notices import Notice
from counterpoise.scoring.answers import Answers
from counterpoise.scoring.capacity import Selection, TopRanker
from counterpoise.scoring.explaining.explainer import background_warnings
from counterpoise.scoring.explaining.explanation import reason_columns
from counterpoise.scoring.explaining.reasons import main_reasons, require_flags
from counterpoise.tables import match_names
from counterpoise.types import Floats, Indices, Mask, Matrix
from counterpoise.wording import counted

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model
    from counterpoise.scoring.policy import Policy

# Rows wait to be ranked until they are so many, or as many as those that lead so far.
RANKED_AT_ONCE = 100_000
EXPLAINED_AT_ONCE = 256


class Piece(NamedTuple):
    """A partition's share of the result. While it waits to be ranked it has the other fields too.

    Those have a row for each of the frame's, but for `ranked_by`, which has the whole partition so
    that an unreadable cell is reported by its row.
    """

    frame: pl.DataFrame
    first_row: int = 1
    ranked_by: pl.DataFrame | None = None
    base: Floats | None = None
    cells: pl.DataFrame | None = None
    X: "Matrix | None" = None


class _Leaders(NamedTuple):
    frame: pl.DataFrame
    keys: pl.DataFrame
    cells: pl.DataFrame | None
    X: "Matrix | None"


class Shortlist:
    """`cut` runs wherever a partition is scored, and `joined` takes the pieces in their order.

    Attributes
    ----------
    added : list of str
        The columns that the result gains.
    per : list of str
        The table's columns that group its rows, which the result should show.
    warnings : list of str
        Complete once `joined` has ended.
    """

    def __init__(
        self, selection: Selection, model: "Model", policy: "Policy | None", names: Sequence[str]
    ) -> None:
        self._selection, self._model, self._policy, top = selection, model, policy, selection.top
        if selection.only_flagged or selection.reasons:
            require_flags(model, policy)
        self._ranking = TopRanker(top, model, policy, names) if top else None
        self._is_partial = selection.only_flagged or top is not None
        self._shows_loss = top is not None and top.by == "expected_loss"
        self.per = self._ranking.per if self._ranking else []
        self.added = [
            *(["row"] if self._is_partial else []),
            *(["rank"] if top else []),
            *(["expected_loss"] if self._shows_loss else []),
            *reason_columns([], selection.reasons).columns,
        ]
        self.warnings = background_warnings(model) if selection.reasons else []

    def cut(
        self,
        frame: pl.DataFrame,
        cells: pl.DataFrame,
        first_row: int,
        is_good: Mask,
        X: Matrix,
        answers: Answers,
    ) -> Piece:
        """`frame` is the result for all of `cells`. `X` and `answers` are of the good rows."""
        selection, ranking = self._selection, self._ranking
        if not self.added:
            return Piece(frame)
        good, is_flagged = np.flatnonzero(is_good), answers.is_flagged
        at = np.flatnonzero(is_flagged) if selection.only_flagged or not ranking else slice(None)
        if self._is_partial:
            frame = frame[good[at]].insert_column(0, pl.Series("row", first_row + good[at]))
        if ranking:
            base = np.full(cells.height, np.nan)
            base[good] = ranking.base(answers)
            piece = Piece(frame, first_row, cells[ranking.columns], base)
            if not selection.reasons:
                return piece
            shown = match_names([column.name for column in self._model.columns], cells.columns)
            return piece._replace(cells=cells[list(shown.values())][good[at]], X=X[at])
        if not selection.reasons:
            return Piece(frame)
        reasons = self._reasons(X[at], cells[good[at]])
        if not self._is_partial:
            places = pl.Series(dtype=pl.Int64).clear(frame.height)
            places.scatter(good[at], np.arange(reasons.height))
            reasons = pl.DataFrame([column.gather(places) for column in reasons])
        return Piece(frame.hstack(reasons))

    def joined(self, pieces: Iterable[Piece]) -> Iterator[pl.DataFrame]:
        """The result. The top rows come only after the last piece, and are explained only then."""
        if (ranking := self._ranking) is None:
            yield from (piece.frame for piece in pieces)
            return
        waiting: list[_Leaders] = []
        n_unpriced = n_waiting = 0
        for piece in pieces:
            assert piece.ranked_by is not None
            assert piece.base is not None
            keys = ranking.keys(piece.ranked_by, piece.base, piece.first_row)
            keys = keys[piece.frame["row"] - piece.first_row]
            n_unpriced, n_waiting = (
                n_unpriced + keys["priority"].null_count(),
                n_waiting + len(keys),
            )
            waiting.append(_Leaders(piece.frame, keys, piece.cells, piece.X))
            if n_waiting > max(RANKED_AT_ONCE, 2 * len(waiting[0].keys)):
                waiting, n_waiting = [_best(ranking, waiting)[0]], 0
        if n_unpriced:
            message = f"{counted(n_unpriced, 'row')} ranked last, with no {ranking.amount!r}."
            self.warnings.append(
                Notice(
                    "amount_missing_in_ranking", message, column=ranking.amount, n_rows=n_unpriced
                )
            )
        if waiting:
            yield from self._finished(*_best(ranking, waiting))

    def _finished(self, leaders: _Leaders, ranks: pl.Series) -> Iterator[pl.DataFrame]:
        frame = leaders.frame.insert_column(1, ranks)
        if self._shows_loss:
            frame = frame.with_columns(expected_loss=leaders.keys["priority"])
        if leaders.X is None or leaders.cells is None:
            yield frame
            return
        for first in range(0, max(frame.height, 1), EXPLAINED_AT_ONCE):
            at = slice(first, first + EXPLAINED_AT_ONCE)
            yield frame[at].hstack(self._reasons(leaders.X[at], leaders.cells[at]))

    def _reasons(self, X: Matrix, cells: pl.DataFrame) -> pl.DataFrame:
        n, is_wanted = self._selection.reasons, np.ones(X.shape[0], dtype=bool)
        return reason_columns(main_reasons(self._model, self._policy, X, cells, is_wanted, n), n)


def _best(ranking: TopRanker, parts: list[_Leaders]) -> tuple[_Leaders, pl.Series]:
    """Earlier parts hold earlier rows, so ties fall as they would in the whole table."""
    keys = pl.concat(part.keys for part in parts)
    best = ranking.best(keys)
    at: Indices = best["position"].to_numpy().astype(np.intp)
    frame = pl.concat((part.frame for part in parts), how="vertical_relaxed")[at]
    shown = [part.cells for part in parts if part.cells is not None]
    if not shown:
        return _Leaders(frame, keys[at], None, None), best["rank"]
    cells, X = pl.concat(shown, how="vertical_relaxed")[at], _stacked([part.X for part in parts])
    return _Leaders(frame, keys[at], cells, X[at]), best["rank"]


def _stacked(blocks: list[Any]) -> Matrix:
    if isinstance(blocks[0], np.ndarray):
        return np.concatenate(blocks)
    from scipy.sparse import vstack

    return vstack(blocks, format="csr")
