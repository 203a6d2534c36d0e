"""Read the columns that are no plain features: weights, groups, times and positions."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table
from counterpoise.types import Floats, Indices, Mask
from counterpoise.validation.folds import spatial_blocks

MICROSECONDS_A_DAY = 86_400e6


@dataclass(frozen=True)
class Roles:
    """For each row with a target: its weight, its group or block of space, and its time."""

    weights: Floats | None
    units: Indices | None
    times: Floats | None

    @classmethod
    def read(cls, table: Table, spec: TrainSpec, rows: Indices) -> Self:
        units = None if spec.group is None else _groups(table.frame[spec.group].gather(rows))
        if spec.coordinates:
            points = [_numbers(table, name, "coordinates")[rows] for name in spec.coordinates]
            units = spatial_blocks(np.column_stack(points), spec.n_folds)
        return cls(
            None if spec.weight is None else _numbers(table, spec.weight, "weight")[rows],
            units,
            None if spec.time is None else _numbers(table, spec.time, "time")[rows],
        )


def usable_rows(table: Table, spec: TrainSpec) -> tuple[Table, list[str]]:
    """The table with no target in rows that have no time or no weight, and what that cost."""
    warnings = []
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


def _left_out(is_lost: Mask, lacking: str, name: str) -> str:
    return (
        f"Left out: {is_lost.sum():,} of the rows, with no {lacking} in {name!r}, first at row "
        f"{is_lost.argmax() + 1}."
    )


def not_features(table: Table, spec: TrainSpec) -> list[str]:
    """A date still tells the weekday and season, while a running number tells nothing new."""
    names = [spec.target, spec.group, spec.weight, *spec.ignore]
    if spec.time is not None and table.column(spec.time).type != "datetime":
        names.append(spec.time)
    return [name for name in names if name is not None]


def _numbers(table: Table, name: str, role: str) -> Floats:
    """NaN for a gap, and days for a date."""
    cells, kind = table.frame[name], table.column(name).type
    if kind == "datetime" and role == "time":
        cells = cells.cast(pl.Datetime("us")).dt.epoch("us") / MICROSECONDS_A_DAY
    elif not cells.dtype.is_numeric():
        needed = "dates or numbers" if role == "time" else "numbers"
        raise InputError(f"`{role}` needs {needed}, but column {name!r} has the type {kind}.")
    values = cells.cast(pl.Float64).to_numpy()
    return np.where(np.isfinite(values), values, np.nan)


def _groups(cells: pl.Series) -> Indices:
    """Codes from 0. Spellings of one name are one group, and a row without any is its own."""
    if cells.dtype == pl.String:
        cells = cells.str.strip_chars().str.to_lowercase()
    codes = cells.rank("dense").fill_null(0).to_numpy().astype(np.intp) - 1
    is_alone = codes < 0
    codes[is_alone] = codes.max() + 1 + np.arange(is_alone.sum())
    return codes


def refuse_resampled(table: Table) -> None:
    if table.provenance:
        raise InputError(
            "This table was resampled, so copies of its training rows would be among its test "
            "rows and flatter every metric. Use the original, and name the resampler in "
            "`pipeline`, which applies it to training folds only."
        )
