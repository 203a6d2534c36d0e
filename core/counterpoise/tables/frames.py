"""Python's tabular objects as Polars frames, with or without pandas and PyArrow installed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.cells.parsing import from_values
from counterpoise.tables.cells.zones import fixed_minutes, known_zone
from counterpoise.tables.names import unique_names
from counterpoise.tables.table import Table


def as_frame(data: Any, *, with_index: bool = True) -> pl.DataFrame:
    """A Polars, pandas or Arrow table, a dict of columns, a list of rows or a 2-D array.

    The named levels of a pandas index follow the columns, unless `with_index` is false.
    """
    if isinstance(data, Table):
        return data.frame
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        frame = data.collect() if isinstance(data, pl.LazyFrame) else data
        return _from_columns([(cells.name, cells) for cells in frame]) if "" in frame else frame
    if isinstance(data, Mapping) or hasattr(data, "iloc"):
        columns = [(str(name), values) for name, values in data.items()]
        return _from_columns([*columns, *named_index(data).items()] if with_index else columns)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _from_columns([("", values) for values in data.T])
    if isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        names = dict.fromkeys(chain.from_iterable(data))
        return _from_columns([(str(name), [row.get(name) for row in data]) for name in names])
    if hasattr(data, "__arrow_c_stream__"):
        return as_frame(pl.DataFrame(data))
    raise TableError(
        f"A {type(data).__name__} is not a table. Give a data frame, a dict of columns, a list of "
        "rows as dicts, or a 2-D array."
    )


def named_index(data: Any) -> dict[str, Any]:
    """The levels of a pandas frame's index that have a name, unless a column has it too."""
    if not _is_pandas_frame(data):
        return {}
    taken = set(map(str, data.columns))
    return {
        str(name): data.index.get_level_values(at).to_series()
        for at, name in enumerate(data.index.names)
        if name is not None and str(name) not in taken
    }


def numbered_categories(data: Any) -> list[str]:
    """The columns of a pandas frame that hold whole numbers as categories without an order."""
    return [
        str(name)
        for name, dtype in (data.dtypes.items() if _is_pandas_frame(data) else ())
        if dtype.name == "category" and dtype.categories.dtype.kind in "iu" and not dtype.ordered
    ]


def _is_pandas_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and data.ndim == 2


def _from_columns(columns: list[tuple[str, Any]]) -> pl.DataFrame:
    names = [name for name, _ in columns]
    if not all(names) or len(set(names)) < len(names):
        names = unique_names(names, [])
    series = [_series(name, values) for name, (_, values) in zip(names, columns, strict=True)]
    for cells in series:
        if len(cells) != len(series[0]):
            raise TableError(
                f"Column {cells.name!r} has {len(cells)} values, not {len(series[0])}."
            )
    return pl.DataFrame(series)


def _series(name: str, values: Any) -> pl.Series:
    if isinstance(values, pl.Series):
        return values.rename(name)
    dtype = getattr(values, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return pl.Series(name, np.asarray(values))
    if hasattr(dtype, "freq") and hasattr(values, "dt"):
        return _series(name, values.dt.start_time)
    if dtype is not None and dtype.kind in "mM":
        # pandas converts a zoned column to UTC here.
        times = pl.Series(name, np.asarray(values, f"{dtype.kind}8[us]"))
        has_zone = dtype.kind == "M" and hasattr(values, "dt") and values.dt.tz is not None
        if not has_zone or (zone := str(values.dt.tz)) == "UTC":
            return times
        # A zone that Polars does not know by name goes on as text, with each cell's offset.
        with suppress(ValueError):
            if fixed_minutes(known_zone(zone)) is None:
                return times.dt.convert_time_zone(zone)
    if hasattr(values, "isna"):
        values = values.astype(object).where(~values.isna(), None)
    if isinstance(values, str) or not hasattr(values, "__iter__"):
        raise TableError(
            f"Column {name!r} is a single value, not a list of values. Put a lone row in a list."
        )
    return from_values(name, [v.item() if isinstance(v, np.generic) else v for v in values])
