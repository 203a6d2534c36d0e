"""Gather a batch's evidence, in a number of calls to Polars that does not grow with its columns.

Numbers as programs write them are examined as a matrix. Other text is left to `text_survey`.
"""

from collections.abc import Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np
import polars as pl

from counterpoise.tables.cells import dates, numerals
from counterpoise.tables.cells.parsing import number_codes, plain, spells_missing, without_codes
from counterpoise.tables.inference.column_stats import ColumnStats
from counterpoise.tables.inference.distinct_cells import DistinctCells
from counterpoise.tables.inference.placeholders import is_round_day, is_round_number
from counterpoise.tables.inference.text_survey import add_text
from counterpoise.tables.stacking import any_in_each, in_stacks, stacked
from counterpoise.types import Floats, Mask

_Columns: TypeAlias = Sequence[tuple[ColumnStats, pl.Series]]

_HEAD_ROWS = 32
_ODD_INTEGER = r"[^-0-9]|^0[0-9]|[0-9]{19}"


def survey(evidence: Sequence[ColumnStats], frame: pl.DataFrame, missing: list[str]) -> None:
    """Add the next batch to the evidence of its columns."""
    texts, numbers = [], []
    for seen, given in zip(evidence, frame.get_columns(), strict=True):
        seen.has_durations |= type(given.dtype) in (pl.Duration, pl.Time)
        cells = without_codes(plain(given), missing)
        n_null, dtype = cells.null_count(), cells.dtype
        seen.n_rows += frame.height
        seen.n_null += n_null
        if not (n_present := frame.height - n_null):
            continue
        seen.dtypes.add(dtype)
        if type(dtype) is pl.String:
            texts.append((seen, cells))
        elif type(dtype) is pl.Boolean:
            seen.n_truths += n_present
        elif dtype.is_temporal():
            _add_moments(seen, cells.drop_nulls())
        else:
            seen.has_fraction |= dtype.is_float()
            numbers.append((seen, cells))
    for columns in in_stacks(numbers, frame.height):
        _add_typed_numbers(columns)
    others = [
        column
        for columns in in_stacks(texts, frame.height)
        for column in _add_plain_numbers(columns, missing)
    ]
    for columns in in_stacks(others, frame.height):
        seen_in, text = zip(*columns, strict=True)
        add_text(DistinctCells.of(seen_in, stacked(text)), missing)


def _add_moments(seen: ColumnStats, moments: pl.Series) -> None:
    seen.moments.count += len(moments)
    unit = getattr(moments.dtype, "time_unit", None)
    ticks_a_day = 86_400 * dates.EPOCH_UNITS[unit] if unit else 1
    days = (moments.to_physical().to_numpy() // ticks_a_day).astype(float)
    seen.extremes["days"].add(days, days.min(), days.max(), is_round_day)


def _add_typed_numbers(columns: _Columns) -> None:
    """Missing values are dropped first, since a sparse table is little else."""
    present = [cells.drop_nulls() if cells.has_nulls() else cells for _, cells in columns]
    values = np.full((len(columns), max(map(len, present))), np.nan)
    for row, cells in zip(values, present, strict=True):
        row[: len(cells)] = cells.to_numpy()
    _add_numbers(columns, values)


def _add_numbers(columns: _Columns, values: Floats) -> None:
    """`values` has a row for each column, with NaN for its missing values."""
    counts = values.shape[1] - np.isnan(values).sum(axis=1)
    n_infinite = np.isinf(values).sum(axis=1)
    if n_infinite.any():
        values = np.where(np.isinf(values), np.nan, values)
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    facts = (counts, n_infinite, _are_whole(values), lows, highs)
    for (seen, cells), row, count, infinite, is_whole, low, high in zip(
        columns, values, *(fact.tolist() for fact in facts), strict=True
    ):
        seen.numbers.count += count
        seen.n_infinite += infinite
        seen.is_whole &= is_whole
        if count == infinite:
            continue
        seen.extremes[""].add(row, low, high, is_round_number)
        if seen.is_named_like_id and seen.is_whole:
            distinct = cells.drop_nulls().cast(pl.String).unique()
            seen.sketch(distinct.hash().to_numpy(), count)
        if seen.may_be_epoch and seen.usual_size is None:
            seen.usual_size = float(np.nanmedian(np.abs(row)))
        if seen.counts_rows:
            follows = seen.last_number is None or row[0] == seen.last_number + 1
            is_run = count == len(cells) and bool((np.diff(row[:count]) == 1).all())
            seen.counts_rows = follows and is_run
            seen.last_number = row[count - 1]


def _are_whole(values: Floats) -> Mask:
    is_whole = np.ones(len(values), dtype=bool)
    for n_rows in (_HEAD_ROWS, values.shape[1]):
        some = values[is_whole, :n_rows]
        is_whole[is_whole] = ~(some > np.floor(some)).any(axis=1)
    return is_whole


def _add_plain_numbers(columns: _Columns, missing: list[str]) -> _Columns:
    """Take the columns that hold only plain numbers and missing values, and return the others."""
    is_plain = np.array([not (seen.is_typed or seen.is_words) for seen, _ in columns])
    if not is_plain.any():
        return columns
    heads = stacked([cells.head(_HEAD_ROWS) for _, cells in columns]).str.strip_chars()
    is_number = heads.cast(pl.Float64, strict=False).is_not_null()
    is_plain &= ~any_in_each(~is_number & ~spells_missing(heads, missing), len(columns))
    if is_plain.any():
        needs_point = is_number & heads.str.contains(numerals.NEEDS_POINT)
        shows_point = any_in_each(needs_point, len(columns))[is_plain]
        is_plain[is_plain] = _try_numbers([*compress(columns, is_plain)], shows_point, missing)
    return [*compress(columns, ~is_plain)]


def _try_numbers(columns: _Columns, shows_point: Mask, missing: list[str]) -> Mask:
    """Returns which columns were taken."""
    evidence, written = [seen for seen, _ in columns], stacked([cells for _, cells in columns])
    text, floats, shape = written, written.cast(pl.Float64, strict=False), (len(columns), -1)
    if floats.null_count() > text.null_count():
        text = written.str.strip_chars()
        floats = text.cast(pl.Float64, strict=False)
    values = floats.to_numpy(writable=True)
    is_odd = ~np.isfinite(values) & text.is_not_null().to_numpy()
    is_code = np.isin(values, number_codes(missing))
    odd = np.flatnonzero(is_odd | is_code)
    is_taken, height = np.ones(len(columns), dtype=bool), len(text) // len(columns)
    if len(odd):
        is_missing = spells_missing(text[odd], missing).to_numpy() | is_code[odd]
        is_taken[odd[~is_missing] // height] = False
        values[odd] = np.nan
    values = values.reshape(shape)

    is_integers = _are_whole(values)
    if is_integers.any():
        is_odd_integer = text.str.contains(_ODD_INTEGER).fill_null(False).to_numpy(writable=True)
        is_odd_integer[odd] = False
        is_integers &= ~is_odd_integer.reshape(shape).any(axis=1)
    # Until some cell needs its point, 1.234 may be a thousand and more.
    is_settled = shows_point | [seen.numbers.first_only.count > 0 for seen in evidence]
    is_taken &= is_integers | is_settled

    is_padded = np.zeros(len(columns), dtype=bool)
    if text is not written:
        is_padded = any_in_each(text != written, len(columns))
    for at in np.flatnonzero(is_taken).tolist():
        evidence[at].is_padded |= bool(is_padded[at])
        if not is_integers[at]:
            evidence[at].has_fraction, evidence[at].counts_rows = True, False
            evidence[at].numbers.first_only.count += 1
    if len(places := odd[is_taken[odd // height]]):
        found = pl.DataFrame({"column": places // height, "cell": text[places]})
        for at, cell, count in found.group_by("column", "cell").len().iter_rows():
            evidence[at].missing_words[cell] += count
    _add_numbers([*compress(columns, is_taken)], values if is_taken.all() else values[is_taken])
    return is_taken
