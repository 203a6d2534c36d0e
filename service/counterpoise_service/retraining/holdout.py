"""Which rows a retraining learns from, and which it is judged on."""

import math
from dataclasses import dataclass

import numpy as np

from counterpoise.errors import InputError
from counterpoise.evaluation.overlap import Overlap, column_values
from counterpoise.scoring import Model
from counterpoise.tables import Table
from counterpoise.types import Indices, Mask
from counterpoise.validation.roles import group_codes

# However many rows are new, the rest are for learning.
MOST_HELD_OUT = 0.25


@dataclass(frozen=True)
class RetrainingSplit:
    is_learnt: Mask
    is_tested: Mask
    is_by_time: bool = False


def hold_out(
    live: Model,
    table: Table,
    overlap: Overlap,
    share: float,
    *,
    time: str | None,
    group: str | None,
    gap: float,
) -> RetrainingSplit:
    """The latest of the new rows, or else whole new groups, or else new rows at random."""
    is_labelled = table.frame[live.target].is_not_null().to_numpy()
    n_new = table.n_rows - overlap.n_rows
    n_tested = math.ceil(min(share * n_new, MOST_HELD_OUT * table.n_rows))
    # Where chance makes twins of new rows, only their time can tell them from the old.
    is_old = overlap.is_training & (overlap.is_separable or time is None)
    if not n_tested:
        found = RetrainingSplit(is_labelled, is_labelled & False)
    elif time is not None:
        times = column_values(live, table.column(time), table.frame[time])
        if is_old.any():
            n_later = np.count_nonzero(times > np.nanmax(times[is_old]))
            n_tested = min(n_tested, math.ceil(share * n_later)) or 1
        start = np.sort(np.nan_to_num(times, nan=-np.inf))[-n_tested]
        found = RetrainingSplit(
            ~(times >= start - gap), (times >= start) & ~is_old, is_by_time=True
        )
    else:
        rows = np.arange(table.n_rows)
        group_ids = rows if group is None else group_codes(table, group, rows)
        is_tested = _random_units(group_ids, is_old, n_tested)
        found = RetrainingSplit(~is_tested, is_tested)
    if not (found.is_tested & is_labelled).any():
        kind = "later" if time else f"of another {group!r}" if group else "other"
        raise InputError(
            f"There are no labelled rows {kind} than those that the live version learnt from, so "
            "the two could not be compared. Retrain when more labels are due."
        )
    if not (found.is_learnt & is_labelled).any():
        raise InputError(
            "No labelled row is left to learn from once the latest are held out. Give the earlier "
            "rows too, or a smaller `holdout`."
        )
    return found


def _random_units(group_ids: Indices, is_old: Mask, n_rows: int) -> Mask:
    """About `n_rows` rows, in whole units that have no old row."""
    sizes = np.bincount(group_ids)
    sizes[group_ids[is_old]] = 0
    order = np.random.default_rng(0).permutation(np.flatnonzero(sizes))
    return np.isin(group_ids, order[: np.searchsorted(np.cumsum(sizes[order]), n_rows) + 1])
