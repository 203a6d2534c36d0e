"""Times of day and durations, in seconds: 02:31:09, 2:31 PM, 1 day, 2:00:00, 1h 30m, PT90S."""

from typing import Literal

import polars as pl

_AMOUNT = r"[0-9]{1,9}(?:\.[0-9]+)?"
_CLOCK = (
    r"^(?<sign>-)?(?:(?<days>[0-9]{1,9}) days?,? \+?)?(?<a>[0-9]{1,6}):(?<b>[0-5][0-9])"
    r"(?::(?<c>[0-5][0-9]))?(?:[.,](?<fraction>[0-9]+))?\s*(?:(?<half>[ap])\.?m\.?)?$"
)
_UNITS = (
    rf"^(?<sign>-)?p?(?:(?<d>{_AMOUNT}) ?(?:d|days?))?[ ,t]*"
    rf"(?:(?<h>{_AMOUNT}) ?(?:h|hrs?|hours?))?[ ,]*(?:(?<m>{_AMOUNT}) ?(?:m|mins?|minutes?))?[ ,]*"
    rf"(?:(?<s>{_AMOUNT}) ?(?:s|secs?|seconds?))?$"
)
# Matches every duration and few other things, at a fraction of the cost.
LOOKS_LIKE_DURATION = r"^(?i:-?(?:pt?)?[0-9.]+(?::[0-9]| ?[dhms]))"
# 3D, 5m and PT1 may be anything. These can only be times.
UNMISTAKABLE = r"(?i::|[0-9] ?[a-z]{2}|[dhm][ t]*[0-9]|pt[0-9])"
# Two parts with a first one that is no hour of the day, and three parts.
LONG_PAIR, TRIPLE = r"^-?(?:2[5-9]|[3-5][0-9]):[0-9]{2}$", r":[0-9]{2}:"


def seconds(text: pl.Series, clock: Literal["hours", "minutes"]) -> pl.Series:
    """Null where a stripped cell is no time. `clock` says what the 12 of 12:30 counts."""

    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Float64).fill_null(0)

    def parts(pattern: str) -> pl.DataFrame:
        return lower.str.extract_groups(pattern).struct.unnest()

    lower, half = text.str.to_lowercase(), pl.col("half")
    sign = pl.when(pl.col("sign").is_null()).then(1).otherwise(-1)
    first = pl.when(half.is_null()).then(part("a")).otherwise(part("a") % 12 + 12 * (half == "p"))
    counts_minutes = (pl.col("fraction").is_not_null() | (clock == "minutes")) & half.is_null()
    whole = (
        pl.when(pl.col("c").is_null() & counts_minutes)
        .then(first * 60 + part("b"))
        .otherwise(first * 3600 + part("b") * 60 + part("c"))
    )
    # In -1 days +23:00:00, the sign is the days' alone.
    has_days = pl.col("days").is_not_null()
    signed = pl.when(has_days).then(sign * part("days") * 86_400 + whole).otherwise(sign * whole)
    fraction = ("0." + pl.col("fraction")).cast(pl.Float64).fill_null(0)
    total = signed + pl.when(has_days).then(fraction).otherwise(sign * fraction)
    found = parts(_CLOCK).select(pl.when(pl.col("a").is_not_null()).then(total)).to_series()
    if found.null_count() > text.null_count():
        total = sign * (part("d") * 86_400 + part("h") * 3600 + part("m") * 60 + part("s"))
        has_any = pl.any_horizontal(pl.col(*"dhms").is_not_null())
        found = found.fill_null(parts(_UNITS).select(pl.when(has_any).then(total)).to_series())
    return found.round(9).rename(text.name)
