"""pandas and Polars frames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from counterpoise.neighbors import as_dense
from counterpoise.notices import Notice
from counterpoise.sampling.inputs.arrays import positions
from counterpoise.sampling.inputs.columns import EncodedColumn, extended, read_feature, take
from counterpoise.sampling.rows import SamplerOutput, cells_a_row
from counterpoise.tables.inference.identifiers import is_id_name, is_identifier, is_index_name
from counterpoise.types import Floats, Indices, Matrix

BLOCK_ROWS = 2048


class FrameInput:
    """A frame keeps its names and dtypes, and a cell that is not new is the very same cell.

    `features` maps the positions of the columns that make up the matrix to their readings. The
    other columns are carried over from each row's parent. `extra` columns, such as the words
    of free text, follow the features and serve distances only.
    """

    def __init__(
        self,
        frame: Any,
        features: Mapping[int, EncodedColumn],
        extra: Any = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self.frame, self.features, self.warnings = frame, features, list(warnings)
        self.n_rows, self.names = len(frame), list(frame.columns)
        types = np.array([feature.type for feature in features.values()], dtype=str)
        self.categorical = np.flatnonzero(types == "category")
        self.integers = np.flatnonzero((types != "number") & (types != "category"))
        self.matrix: Matrix = _side_by_side([f.values for f in features.values()], self.n_rows)
        if sparse.issparse(extra):
            self.matrix = sparse.hstack([sparse.csr_array(self.matrix), extra], format="csr")
        elif extra is not None:
            self.matrix = np.hstack([self.matrix, extra])
        self.width = max(len(self.names), cells_a_row(self.matrix))

    def rebuild(self, outcome: SamplerOutput) -> Any:
        if not outcome.has_synthetic:
            return take(self.frame, outcome.parent, keep_index=not outcome.added)
        width = len(self.features)
        blocks = [as_dense(new.X[:, :width]) for new in outcome.added]
        columns = columns_of(self.frame)
        place = {position: at for at, position in enumerate(self.features)}
        for position, series in enumerate(columns):
            if position in place:
                values = np.concatenate([block[:, place[position]] for block in blocks])
                feature = self.features[position]
                columns[position] = with_new_values(series, feature, values, outcome)
            else:
                columns[position] = take(series, outcome.parent)
        if isinstance(self.frame, pl.DataFrame):
            return pl.DataFrame(columns)
        result = type(self.frame)(dict(enumerate(columns)), copy=False)
        return result.set_axis(self.frame.columns, axis=1)


def read_frame(
    frame: Any, categorical: Sequence[Any], integers: Sequence[Any], reads_cells: bool
) -> FrameInput:
    """Read each column by its dtype, unless it is listed."""
    if not reads_cells:
        return FrameInput(frame, {})
    names = list(frame.columns)
    categories, whole = positions(categorical, names), positions(integers, names)
    features, identifiers = {}, []
    for position, series in enumerate(columns_of(frame)):
        feature = read_feature(series, as_category=position in categories)
        if feature.type == "number" and position in whole:
            feature = EncodedColumn("integer", feature.values)
        if position not in categories and _is_identifier(str(names[position]), feature):
            identifiers.append(names[position])
        else:
            features[position] = feature
    return FrameInput(frame, features, None, [identifier_warning(identifiers)] * bool(identifiers))


def identifier_warning(names: Sequence[Any]) -> Notice:
    listed = ", ".join(map(repr, names))
    return Notice(
        "identifiers_not_blended",
        f"Taken as identifiers, which play no part in distances and are never blended: {listed}.",
        columns=[str(name) for name in names],
    )


def _is_identifier(name: str, feature: EncodedColumn) -> bool:
    """By the rules of an upload."""
    is_number = feature.type != "category"
    if feature.type == "datetime" or (is_number and not is_id_name(name)):
        return is_index_name(name)
    known = feature.values[~np.isnan(feature.values)]
    n_distinct = len(np.unique(known)) if is_number else known.max(initial=-1) + 1
    is_whole = not (is_number and (known % 1).any())
    is_id = is_whole and is_identifier(name, n_distinct, len(known), is_number=is_number)
    return is_id or is_index_name(name)


def columns_of(frame: Any) -> list[Any]:
    if isinstance(frame, pl.DataFrame):
        return frame.get_columns()
    return [series for _, series in frame.items()]


def with_new_values(
    series: Any, feature: EncodedColumn, values: Floats, outcome: SamplerOutput
) -> Any:
    """The resampled column, given the added rows' `values` on the scale of `feature`."""
    parents, partners = outcome.parent[len(outcome.kept) :], outcome.partner[len(outcome.kept) :]
    sources = np.full(len(values), -1)
    # A value that a parent has is taken from its cell, which float64 may not have held exactly.
    for rows in (np.where(partners < 0, parents, partners), parents):
        theirs = feature.values[rows]
        np.copyto(sources, rows, where=(values == theirs) | (np.isnan(values) & np.isnan(theirs)))
    is_new = sources < 0
    if feature.type == "category":
        sources[is_new] = _row_of_each_code(feature.values)[_slots(values[is_new])]
    else:
        sources[is_new] = len(series) + np.arange(np.count_nonzero(is_new))
        series = extended(series, feature, values[is_new])
    return take(series, np.concatenate([outcome.kept, sources]))


def _row_of_each_code(codes: Floats) -> Indices:
    slots = _slots(codes)
    rows = np.zeros(slots.max() + 1, dtype=np.intp)
    rows[slots] = np.arange(len(codes))
    return rows


def _slots(codes: Floats) -> Indices:
    return np.nan_to_num(codes + 1).astype(np.intp)


def _side_by_side(columns: list[Floats], n_rows: int) -> Floats:
    matrix = np.empty((n_rows, len(columns)))
    # In blocks that stay in cache while each column is written into them.
    for start in range(0, n_rows, BLOCK_ROWS):
        for at, column in enumerate(columns):
            matrix[start : start + BLOCK_ROWS, at] = column[start : start + BLOCK_ROWS]
    return matrix
