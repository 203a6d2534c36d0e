"""Read the columns that a request names: weights, groups, times and positions."""

from dataclasses import replace

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.notices import Notice, code_of
from counterpoise.tables import ClassTarget, Table, class_target
from counterpoise.types import Floats, Indices, Label, Mask
from counterpoise.validation.cells import Cells
from counterpoise.validation.folds import spatial_blocks
from counterpoise.validation.relatives import Relatives
from counterpoise.validation.specs import StructureSpec

# A row that weighs less than this part of the heaviest counts for nothing either way.
WEIGHT_RANGE = 1e9
LARGEST_WEIGHT = 1e12


def read_relatives(table: Table, spec: StructureSpec, rows: Indices, n_folds: int) -> Relatives:
    units = None if spec.group is None else group_codes(table, spec.group, rows)
    if spec.coordinates:
        points = [_numbers(table, name, "coordinates")[rows] for name in spec.coordinates]
        units = spatial_blocks(np.column_stack(points), n_folds)
    return Relatives(units, None if spec.time is None else _numbers(table, spec.time, "time")[rows])


def group_codes(table: Table, name: str, rows: Indices) -> Indices:
    return _column(table, name).take(rows).codes(name)


def read_weights(table: Table, spec: StructureSpec, rows: Indices) -> Floats | None:
    if spec.weight is None:
        return None
    return within_range(_numbers(table, spec.weight, "weight")[rows])


def within_range(weights: Floats) -> Floats:
    """Weights whose sums, squares and ratios stay finite. Usual ones are left as they are."""
    largest = np.nanmax(weights, initial=0.0)
    if largest > 0 and not 1 / LARGEST_WEIGHT <= largest <= LARGEST_WEIGHT:
        return within_range(np.where(weights > 0, np.maximum(weights / largest, 1e-300), weights))
    return np.where(weights > 0, np.maximum(weights, largest / WEIGHT_RANGE), weights)


def weighted_classes(
    table: Table, spec: StructureSpec, positive: Label | None
) -> tuple[ClassTarget, Floats]:
    """The classes and the weight of each. Unless it is given, the positive one weighs least."""
    target = class_target(table, spec.target, positive)
    sizes = np.bincount(target.y, read_weights(table, spec, target.rows)).astype(np.float64)
    if positive is None and sizes.min() < sizes[target.positive]:
        target = replace(target, positive=int(sizes.argmin()))
    return target, sizes


def usable_rows(table: Table, spec: StructureSpec) -> tuple[Table, list[str]]:
    """The table with no target in rows that have no time or no weight, and what that cost."""
    for column in spec.named_columns:
        table.column(column)
    warnings: list[str] = []
    is_usable = np.ones(table.n_rows, dtype=bool)
    has_target = table.frame[spec.target].is_not_null().to_numpy()
    for role, name in (("weight", spec.weight), ("time", spec.time)):
        if name is None:
            continue
        values = _numbers(table, name, role)
        is_known = ~np.isnan(values)
        if role == "weight":
            if (is_bad := ~(values >= 0) & has_target).any():
                raise InputError(
                    f"Row {is_bad.argmax() + 1} has a missing or negative weight in {name!r}. "
                    "Give every row a weight of 0 or more."
                )
            is_known = values > 0
        if (is_lost := ~is_known & has_target).any():
            warnings.append(_left_out(is_lost, role, name))
        is_usable &= is_known
    if not warnings:
        return table, warnings
    if not has_target.all():
        warnings.append(_left_out(~has_target, "value", spec.target))
    target = pl.when(pl.Series(is_usable)).then(pl.col(spec.target))
    return Table(table.frame.with_columns(target), table.columns, table.warnings), warnings


def with_left_out(warnings: list[str], left_out: list[str]) -> list[str]:
    """A target's warnings after `usable_rows`, which knows better why rows have no target."""
    if not left_out:
        return warnings
    return [*left_out, *(text for text in warnings if code_of(text) != "rows_without_target")]


def _left_out(is_lost: Mask, lacking: str, name: str) -> Notice:
    n_rows, first = int(is_lost.sum()), int(is_lost.argmax()) + 1
    sentence = (
        f"Left out: {n_rows:,} of the rows, with no {lacking} in {name!r}, first at row {first}."
    )
    return Notice("rows_unusable", sentence, column=name, n_rows=n_rows, first_row=first)


def _column(table: Table, name: str) -> Cells:
    return Cells(table.frame[name].to_frame(), {name: table.column(name)})


def _numbers(table: Table, name: str, role: str) -> Floats:
    """NaN for a gap, and days for a date."""
    cells = _column(table, name)
    if not (cells.is_number(name) or (role == "time" and cells.is_date(name))):
        needed, kind = "dates or numbers" if role == "time" else "numbers", table.column(name).type
        raise InputError(f"`{role}` needs {needed}, but column {name!r} has the type {kind}.")
    return cells.values(name)


def refuse_resampled(table: Table) -> None:
    if table.provenance:
        raise InputError(
            "This table was resampled, so copies of its training rows would be among its test "
            "rows and flatter every metric. Use the original, and name the resampler in "
            "`pipeline`, which applies it to training folds only."
        )
