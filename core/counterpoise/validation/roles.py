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
from counterpoise.validation.groups_and_times import GroupsAndTimes
from counterpoise.validation.specs import StructureSpec

# A row that weighs less than this part of the heaviest counts for nothing either way.
WEIGHT_RANGE = 1e9
LARGEST_WEIGHT = 1e12


def read_groups_and_times(
    table: Table, spec: StructureSpec, rows: Indices, n_folds: int
) -> GroupsAndTimes:
    group_ids = None if spec.group is None else group_codes(table, spec.group, rows)
    if spec.coordinates:
        points = [role_numbers(table, name, "coordinates")[rows] for name in spec.coordinates]
        group_ids = spatial_blocks(np.column_stack(points), n_folds)
    return GroupsAndTimes(
        group_ids, None if spec.time is None else role_numbers(table, spec.time, "time")[rows]
    )


def group_codes(table: Table, name: str, rows: Indices) -> Indices:
    return Cells.named(table, [name]).take(rows).codes(name)


def read_weights(table: Table, spec: StructureSpec, rows: Indices) -> Floats | None:
    """How much each row counts: by the caller's weight, and by the rows that it stands for."""
    sampling = table.sampling_weights(rows)
    if spec.weight is None:
        return sampling
    weights = within_range(role_numbers(table, spec.weight, "weight")[rows])
    return weights if sampling is None else weights * sampling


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
    if table.sample is not None:
        return table, [*table.sample.warnings]
    if not (lacking := lacking_roles(table, spec.target, spec.weight, spec.time)):
        return table, []
    has_target = table.frame[spec.target].is_not_null().to_numpy()
    lost = [(role, getattr(spec, role), is_lost) for role, is_lost in lacking.items()]
    warnings: list[str] = [
        rows_unusable(role, name, int(is_lost.sum()), int(is_lost.argmax()) + 1)
        for role, name, is_lost in (*lost, ("value", spec.target, ~has_target))
        if is_lost.any()
    ]
    target = pl.when(~pl.Series(np.any([*lacking.values()], axis=0))).then(pl.col(spec.target))
    return replace(table, frame=table.frame.with_columns(target)), warnings


def lacking_roles(
    table: Table, target: str, weight: str | None, time: str | None, first_row: int = 1
) -> dict[str, Mask]:
    """For `weight` and `time`, the rows with a target that lack it, if there are any."""
    has_target, lacking = table.frame[target].is_not_null().to_numpy(), {}
    for role, name in (("weight", weight), ("time", time)):
        if name is None:
            continue
        values = role_numbers(table, name, role)
        if role == "weight" and (is_bad := ~(values >= 0) & has_target).any():
            raise InputError(
                f"Row {is_bad.argmax() + first_row} has a missing or negative weight in {name!r}. "
                "Give every row a weight of 0 or more."
            )
        if (is_lost := has_target & (values == 0 if role == "weight" else np.isnan(values))).any():
            lacking[role] = is_lost
    return lacking


def with_left_out(warnings: list[str], left_out: list[str]) -> list[str]:
    """A target's warnings after `usable_rows`, which knows better why rows have no target."""
    if not left_out:
        return warnings
    return [*left_out, *(text for text in warnings if code_of(text) != "rows_without_target")]


def rows_unusable(lacking: str, name: str, n_rows: int, first: int) -> Notice:
    sentence = (
        f"Left out: {n_rows:,} of the rows, with no {lacking} in {name!r}, first at row {first}."
    )
    return Notice("rows_unusable", sentence, column=name, n_rows=n_rows, first_row=first)


def role_numbers(table: Table, name: str, role: str) -> Floats:
    """NaN for a missing value, and days for a date."""
    cells = Cells.named(table, [name])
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
