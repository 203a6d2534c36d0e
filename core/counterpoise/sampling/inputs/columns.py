"""One column of a pandas or Polars frame as float64, and new values in the column's own type."""

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise.sampling.rows import EXACT_INTEGERS, LARGEST
from counterpoise.tables.table import type_of
from counterpoise.types import ColumnType, Floats, Indices, Mask

# Ticks in a day and in a second, for each unit that times are stored in.
ROUND_STEPS = sorted({seconds * 1000**e for seconds in (86_400, 1) for e in range(4)}, reverse=True)


@dataclass(frozen=True)
class EncodedColumn:
    """`values` has NaN for missing values, and codes for categories and booleans.

    Times count `step`s from `base`. So do integers that are too large for float64: `is_huge`.
    """

    type: ColumnType
    values: Floats
    base: int = 0
    step: int = 1
    is_huge: bool = False


def read_feature(series: Any, as_category: bool = False) -> EncodedColumn:
    """By its dtype alone: a frame goes back in its own dtypes, so text is never parsed."""
    type = "category" if as_category else type_of(series.dtype)
    if type in ("category", "boolean"):
        return EncodedColumn("category", _codes(series))
    if type == "datetime":
        return _read_times(*_ticks(series))
    if isinstance(series, pl.Series):
        values = series.cast(pl.Float64).to_numpy()
    else:
        values = series.to_numpy(np.float64, na_value=np.nan)
    sizes = np.abs(values)
    if type == "integer" and (sizes >= EXACT_INTEGERS).any():
        base, known = int(series.min()), np.flatnonzero(~np.isnan(values))
        offsets = np.full(len(values), np.nan)
        offsets[known] = [cell - base for cell in take(series, known).to_list()]
        return EncodedColumn(type, offsets, base, is_huge=True)
    is_infinite = sizes > LARGEST
    values = np.where(is_infinite, np.nan, values) if is_infinite.any() else values
    return EncodedColumn(type, values)


def extended(series: Any, feature: EncodedColumn, values: Floats) -> Any:
    """`series` followed by `values`, which are on the scale of `feature` and have no missing
    values."""
    cells: Any = values
    if feature.type == "datetime":
        cells = feature.base + values.astype(np.int64) * feature.step
    elif feature.is_huge:
        # An offset can be rounded up, past the end of the column's type.
        top = int(series.max())
        cells = [min(feature.base + int(offset), top) for offset in values.tolist()]
    if isinstance(series, pl.Series):
        tail = pl.Series(series.name, cells, series.dtype if isinstance(cells, list) else None)
        return pl.concat([series, tail.cast(series.dtype)], rechunk=False)
    pandas = sys.modules["pandas"]
    if feature.type == "datetime" and isinstance(series.dtype, pandas.ArrowDtype):
        cells = cells.view(series.dtype.numpy_dtype)
    added = pandas.Series(cells, name=series.name).astype(series.dtype)
    return pandas.concat([series, added], ignore_index=True)


def take(frame_or_series: Any, rows: Indices, keep_index: bool = False) -> Any:
    if isinstance(frame_or_series, pl.Series | pl.DataFrame):
        return frame_or_series[rows]
    taken = frame_or_series.take(rows)
    return taken if keep_index else taken.reset_index(drop=True)


def _codes(series: Any) -> Floats:
    nested = InputError(f"Column {series.name!r} holds lists or objects. Flatten it or drop it.")
    if isinstance(series, pl.Series):
        if series.dtype.is_nested() or series.dtype.is_object():
            raise nested
        if series.dtype == pl.String:
            # Ranking the hashes is many times quicker than ranking the text.
            series = series.hash().set(series.is_null(), None)
        return series.to_physical().rank("dense").cast(pl.Float64).to_numpy() - 1
    try:
        # True is 1, so that one-hot groups can be found among the codes.
        codes = series.factorize(sort=series.dtype.kind == "b")[0]
    except TypeError:
        raise nested from None
    return np.where(codes < 0, np.nan, codes)


def _ticks(series: Any) -> tuple[NDArray[np.int64], Mask]:
    if isinstance(series, pl.Series):
        stored = series.to_physical().cast(pl.Int64)
        return stored.fill_null(0).to_numpy(), stored.is_not_null().to_numpy()
    is_known = series.notna().to_numpy()
    ticks = np.zeros(len(series), dtype=np.int64)
    # An Arrow dtype has a NumPy counterpart, and a dtype with a time zone has a base without.
    unit = getattr(series.dtype, "numpy_dtype", None) or series.dtype.base
    ticks[is_known] = series[is_known].to_numpy(unit).view(np.int64)
    return ticks, is_known


def _read_times(ticks: NDArray[np.int64], is_known: Mask) -> EncodedColumn:
    """Times that are all whole days, or whole seconds, apart give new times that are too."""
    base = int(ticks[is_known.argmax()])
    offsets = np.where(is_known, ticks - base, 0)
    common = int(np.gcd.reduce(offsets))
    step = next(step for step in ROUND_STEPS if common % step == 0)
    return EncodedColumn("datetime", np.where(is_known, offsets // step, np.nan), base, step)
