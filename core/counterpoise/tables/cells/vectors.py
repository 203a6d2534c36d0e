"""Lists of numbers of one length, such as embeddings. The column v becomes v[0], v[1] and so on."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from counterpoise.tables.cells.parsing import as_text, missing_as_null, plain, starts_with
from counterpoise.tables.table import Column

# As JSON, Python and NumPy write them.
_BRACKETED, _ELEMENT = r"^\[[^\[\]]*\]$", r"[^\s,\[\]]+"
_ELEMENT_NAME = re.compile(r"(.*)\[[0-9]+\]", re.DOTALL)


def element_names(name: str, length: int) -> list[str]:
    return [f"{name}[{position}]" for position in range(length)]


def vectors_among(columns: Sequence[Column]) -> dict[str, int]:
    """The length of each column of lists that some of `columns` are elements of."""
    found = ((_ELEMENT_NAME.fullmatch(c.name), c.vector_length) for c in columns if c.vector_length)
    return {name[1]: length for name, length in found if name}


def first_length(cells: pl.Series) -> int:
    """How many numbers the column's first list holds; 0 if it starts with anything else."""
    if type(cells.dtype) is pl.String:
        if not starts_with(cells, "["):
            return 0
    elif not isinstance(cells.dtype, pl.List | pl.Array | pl.BaseExtension):
        return 0
    return int(_as_lists(cells.drop_nulls().head(1))[0].list.len().sum())


def elements(cells: pl.Series, length: int) -> tuple[list[pl.Series], pl.Series]:
    """A column of floats for each element, and which cells are neither such a list nor a missing
    value."""
    lists, is_given = _as_lists(cells)
    fits = (lists.list.len() == length).fill_null(False)
    arrays = pl.select(pl.when(fits).then(lists)).to_series().list.to_array(length)
    columns = arrays.arr.to_struct(element_names(cells.name, length)).struct.unnest()
    return columns.get_columns(), is_given & ~fits


def spread_frame(frame: pl.DataFrame, lengths: Mapping[str, int]) -> pl.DataFrame:
    """Rows to score, with their elements. A misfit is left as text, to be refused."""
    for name, length in lengths.items():
        if name in frame and f"{name}[0]" not in frame:
            columns, is_misfit = elements(frame[name], length)
            if is_misfit.any():
                text = f"not {length} numbers: " + plain(frame[name]).cast(pl.String)
                columns = [text.zip_with(is_misfit, c.cast(str)).alias(c.name) for c in columns]
            frame = frame.hstack([cells for cells in columns if cells.name not in frame])
    return frame


def spread_row(row: Any, lengths: Mapping[str, int]) -> Any:
    """The same for one JSON object."""
    for name, length in lengths.items():
        if isinstance(row, Mapping) and name in row:
            values, names = row[name], element_names(name, length)
            if type(values) is not list or len(values) != length:
                alone = pl.DataFrame([pl.Series(name, [as_text(values)], pl.String)])
                values = spread_frame(alone, {name: length}).row(0)[1:]
            row = {**dict(zip(names, values, strict=True)), **row}
    return row


def _as_lists(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Lists of floats, null where a cell is something else; and which cells are no missing
    values."""
    if isinstance(cells.dtype, pl.BaseExtension):
        cells = cells.ext.storage()
    if isinstance(cells.dtype, pl.List | pl.Array) and cells.dtype.inner.is_numeric():
        return cells.cast(pl.List(pl.Float64)), cells.is_not_null()
    text = missing_as_null(plain(cells).cast(pl.String), [])
    words = text.str.replace_all("null|None", "nan").str.extract_all(_ELEMENT)
    lists = words.cast(pl.List(pl.Float64), strict=False)
    is_numbers = text.str.contains(_BRACKETED) & (
        lists.list.drop_nulls().list.len() == words.list.len()
    )
    return pl.select(pl.when(is_numbers).then(lists)).to_series(), text.is_not_null()
