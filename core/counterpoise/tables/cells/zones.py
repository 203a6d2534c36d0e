"""Local time. Moments are ordered in UTC, and have their hour and weekday on the local clock.

A zone is a name such as Europe/Paris, or an offset such as +05:30, which Polars does not take.
"""

import re
from functools import lru_cache

import polars as pl

from counterpoise.errors import TableError

_OFFSET = re.compile(r"([+-])([01][0-9]|2[0-3]):([0-5][0-9])")
_MINUTE = 60_000_000


@lru_cache(1024)
def known_zone(zone: str) -> str:
    try:
        if fixed_minutes(zone) is None:
            to_utc(pl.Series([0], dtype=pl.Datetime("us")), zone)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise ValueError(f"{zone!r} is not a known time zone") from None
    return zone


def fixed_minutes(zone: str) -> int | None:
    """How far an offset is ahead of UTC. None for a named zone."""
    found = _OFFSET.fullmatch(zone)
    return None if found is None else int(found[1] + "1") * (int(found[2]) * 60 + int(found[3]))


def offset_name(minutes: int) -> str:
    return "{}{:02}:{:02}".format("-" if minutes < 0 else "+", *divmod(abs(minutes), 60))


def offsets_in(text: pl.Series) -> pl.Series:
    """The offset that each written moment ends in, as a duration; zero if it has none."""
    parts = text.str.extract_groups(r":.*([+-])([0-9]{2}):?([0-9]{2})?\s*$").struct.unnest()
    hours, minutes = (pl.col(name).cast(pl.Int64).fill_null(0) for name in "23")
    sign = pl.when(pl.col("1") == "-").then(-_MINUTE).otherwise(_MINUTE)
    return parts.select(((hours * 60 + minutes) * sign).cast(pl.Duration("us"))).to_series()


def to_utc(local: pl.Series, zone: str | None) -> pl.Series:
    """Times on the zone's clock as times in UTC, neither of which carries a zone."""
    if zone is None:
        return local
    if (minutes := fixed_minutes(zone)) is not None:
        return local.dt.offset_by(f"{-minutes}m")

    def placed(times: pl.Series) -> pl.Series:
        zoned = times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
        return zoned.dt.convert_time_zone("UTC").dt.replace_time_zone(None)

    moments = placed(local)
    if moments.null_count() > local.null_count():
        # The clocks skip an hour in spring.
        moments = moments.fill_null(placed(local.dt.offset_by("1h")))
    return moments


def aware(moments: pl.Series, zone: str | None) -> pl.Series:
    """Typed moments, of which those that carry no zone are on the clock of `zone`."""
    if zone is None or getattr(moments.dtype, "time_zone", None):
        return moments
    return to_utc(moments.cast(pl.Datetime("us")), zone).dt.replace_time_zone("UTC")


def local_offsets(cells: pl.Series, moments: pl.Series, zone: str) -> pl.Series:
    """How far each cell's local clock is ahead of UTC: by its own offset, or else the zone's."""
    utc = moments.dt.epoch("us").cast(pl.Datetime("us"))

    def offsets_of(zone: str) -> pl.Series:
        if (minutes := fixed_minutes(zone)) is not None:
            return pl.repeat(minutes * _MINUTE, len(utc), eager=True).cast(pl.Duration("us"))
        return utc.dt.convert_time_zone(zone).dt.replace_time_zone(None) - utc

    if cells.dtype == pl.String:
        own = offsets_in(cells)
    else:
        own = offsets_of(getattr(cells.dtype, "time_zone", None) or "+00:00")
    return own.zip_with(own.to_physical() != 0, offsets_of(zone))


def on_local_clock(cells: pl.Series, moments: pl.Series, zone: str | None) -> pl.Series:
    """What each cell's own clock showed, with no zone."""
    utc = moments.dt.epoch("us").cast(pl.Datetime("us"))
    return utc + local_offsets(cells, moments, zone) if zone else utc


def local_text(moments: pl.Series, offsets: pl.Series) -> pl.Series:
    """ISO 8601 with each moment's offset."""
    local = (moments.dt.epoch("us") + offsets.to_physical()).cast(pl.Datetime("us"))
    minutes = offsets.to_physical() // _MINUTE
    names = {count: offset_name(count) for count in minutes.drop_nulls().unique()}
    endings = minutes.replace_strict(names, default=None, return_dtype=pl.String)
    return (local.dt.to_string("%FT%T%.f") + endings).rename(moments.name)


def with_known_zone(moments: pl.Series) -> pl.Series:
    """Arrow's moments at an offset that Polars cannot work with become text that states it."""
    if not isinstance(dtype := moments.dtype, pl.Datetime) or (zone := dtype.time_zone) is None:
        return moments
    try:
        if fixed_minutes(known_zone(zone)) is None:
            return moments
    except ValueError as error:
        raise TableError(f"In column {moments.name!r}, {error}.") from None
    utc = moments.to_physical().cast(pl.Datetime(dtype.time_unit))
    return local_text(utc, local_offsets(utc, utc, zone))
