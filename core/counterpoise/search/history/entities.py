"""Which of the columns whose values come back deserve a history, and whose clock the time is."""

from collections.abc import Collection

import numpy as np
import polars as pl

from counterpoise.history.events import keys_of
from counterpoise.tables import Table
from counterpoise.tables.features.fields import NumberField
from counterpoise.validation.names import names_identifier

MAX_ENTITIES = 4
SAMPLED_ROWS = 100_000


def likely_entities(
    table: Table, time: str, sure: list[str], repeated: list[str], apart: Collection[str]
) -> list[str]:
    """`repeated` are columns of many values, and `apart` those that have other roles."""
    frame = table.frame.gather_every(table.n_rows // SAMPLED_ROWS + 1)
    categories = [c.name for c in table.columns if c.type == "category" and c.name not in apart]
    kept: list[str] = []
    for name in [
        *sure,
        *_of_a_panel(table, time, apart),
        *_without_traits(frame, repeated, categories),
    ]:
        n_values = frame[name].n_unique()
        # Such as a code and its name.
        is_duplicate = any(
            other == name or frame[[other, name]].n_unique() == n_values == frame[other].n_unique()
            for other in kept
        )
        if name != time and not is_duplicate and len(kept) < MAX_ENTITIES:
            kept.append(name)
    return kept


def _of_a_panel(table: Table, time: str, apart: Collection[str]) -> list[str]:
    """The column that tells apart the rows of each moment, as a few machines' names do."""
    frame = table.frame
    moments = frame[time].gather_every(table.n_rows // 2_000 + 1).implode()
    frame = frame.filter(pl.col(time).is_in(moments))[:SAMPLED_ROWS]
    rows_a_moment = frame.height / max(frame[time].n_unique(), 1)
    return [
        column.name
        for column in table.columns
        if column.type in ("category", "integer")
        and column.name not in (time, *apart)
        and rows_a_moment >= 1.5
        and frame[column.name].n_unique() <= 1.5 * rows_a_moment
        and frame[[time, column.name]].n_unique() >= 0.98 * frame.height
    ][:1]


def _without_traits(frame: pl.DataFrame, repeated: list[str], categories: list[str]) -> list[str]:
    """A number that names and categories settle, as a route does its distance, is no entity."""
    numbers = [n for n in repeated if frame[n].dtype.is_numeric() and not names_identifier(n)]
    names = [name for name in dict.fromkeys([*categories, *repeated]) if name not in numbers]
    if not numbers or not names:
        return repeated
    n_kinds = frame[names].n_unique()
    return [
        name
        for name in repeated
        if name not in numbers
        or not frame[[*names, name]].n_unique() <= 1.05 * n_kinds <= frame.height / 2
    ]


def has_own_clock(table: Table, entity: str, time: str) -> bool:
    """Whether the entities start at one small number, and each ends at its own."""
    column = table.column(time)
    if column.holds not in ("number", "integer"):
        return False
    times = NumberField(column=column).from_series(table.frame[time]).values[0]
    lives = (
        pl.DataFrame({"key": keys_of(table.frame[entity], table.column(entity)), "time": times})
        .cast({"time": pl.Float64})
        .filter(pl.col("time").is_finite())
        .group_by("key")
        .agg(start=pl.min("time"), end=pl.max("time"))
    )
    if lives.height < 5:
        return False
    starts, ends = lives["start"].to_numpy(), lives["end"].to_numpy()
    start, length = np.median(starts), ends.max() - starts.min()
    is_counted = np.mean(starts == start) >= 0.6 and abs(start) <= max(1, 0.1 * length)
    return bool(is_counted and np.mean(ends >= ends.max() - 0.1 * length) < 0.5)
