"""A stream's time cut into periods, and what happened in each."""

import math

import polars as pl

from counterpoise.errors import LimitError
from counterpoise_service.streams.answers import IS_FLAGGED, MODEL
from counterpoise_service.streams.chunks import TIME, joined
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.schemas import (
    MAX_PERIODS,
    Activity,
    ActivityQuery,
    PeriodActivity,
)

PERIOD = "period"
# In days: a minute, ten, an hour, six, a day, a week, four weeks, a quarter and a year.
_USUAL_DAYS = (1 / 1440, 1 / 144, 1 / 24, 1 / 4, 1, 7, 28, 91, 364)
# 1970 began on a Thursday, and weeks are to begin on Mondays.
_FIRST_MONDAY = 4


class Periods:
    """Of the given `length`, or else of a round one that makes about `most` of them or fewer."""

    def __init__(
        self, is_dated: bool, first: float, last: float, length: float | None, most: int
    ) -> None:
        if length is None:
            least = (last - first) / most or 1.0
            power = 10 ** math.floor(math.log10(least))
            usual = (*(_USUAL_DAYS if is_dated else ()), power, 2 * power, 5 * power, 10 * power)
            length = next(days for days in usual if days >= least)
        if (last - first) / length > MAX_PERIODS:
            raise LimitError(
                f"That makes more than {MAX_PERIODS:,} periods. Give a longer `period`, or `since`."
            )
        self.length, self._origin = length, _FIRST_MONDAY if is_dated else 0

    def numbers(self) -> pl.Expr:
        """Each event's period. One on the very start of its period is in it, despite rounding."""
        periods = (pl.col(TIME) - self._origin) / self.length
        return (periods + 4e-16 * periods.abs()).floor().alias(PERIOD)

    def start(self, number: float) -> float:
        return self._origin + number * self.length


def activity(stream: StoredStream, query: ActivityQuery) -> Activity:
    layout, (since, until) = stream.layout, stream.layout.bounds(query)
    if stream.row.oldest is None or stream.row.newest is None:
        return Activity(period=query.period or 1, periods=[])
    first, last = max(since, stream.row.oldest), min(until, stream.row.newest)
    periods = Periods(layout.is_dated, first, max(first, last), query.period, most=100)
    label = pl.col(layout.target)
    counts = {
        "n_events": pl.len(),
        "n_answered": pl.col(MODEL).count(),
        "n_flagged": pl.col(IS_FLAGGED).cast(pl.Int64).sum(),
        "n_labelled": label.count(),
    }
    if layout.ordinary is not None:
        counts["n_positive"] = (label != layout.ordinary).sum()
    parts = [
        events.group_by(periods.numbers()).agg(**counts).cast(dict.fromkeys(counts, pl.Int64))
        for events in stream.events(since, until, columns=(), answers=[IS_FLAGGED])
    ]
    rows = joined(parts).group_by(PERIOD).sum().sort(PERIOD).to_dicts() if parts else []
    listed = [
        PeriodActivity(
            start=layout.moment(periods.start(row.pop(PERIOD))), **{"n_positive": None} | row
        )
        for row in rows
    ]
    return Activity(period=periods.length, periods=listed)
