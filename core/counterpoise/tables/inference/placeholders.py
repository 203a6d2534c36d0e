"""Numbers and dates that stand for "no value", such as -999 and 9999-12-31.

A placeholder is a round value at one end of its column, with empty room between it and the rest.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from counterpoise.types import Floats

_MOST_AT_AN_END = 3
# Among fewer distinct values, one that stands apart may be a class or a code.
_VARIED = 10
_REPEATED = 5
# Runs of nines, and the ends of the integer types.
_CONVENTIONAL = re.compile(r"-?(?:9{2,}[78]?(?:\.9+|\.25)?|3276[78]|65535|214748364[78])")
_DAY_ZERO = date(1970, 1, 1)
# Where SQL Server, Excel and Unix start counting.
_FIRST_DAYS = ("1753-01-01", "1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01")
_DECADE = 3652


class Placeholder(NamedTuple):
    spelling: str
    n_cells: int
    is_certain: bool


@dataclass
class Extremes:
    """The round values at a column's ends with their counts, and the range of the rest."""

    ends: Counter[float] = field(default_factory=Counter)
    low: float = math.inf
    high: float = -math.inf
    # Of the rest, in a sample.
    n_distinct: int = 0

    def add(
        self,
        values: Floats,
        low: float,
        high: float,
        is_round: Callable[[float], bool],
        counts: np.ndarray | None = None,
    ) -> None:
        """Take in `values`, whose ends the caller knows. Each stands for `counts` cells, or one."""
        if is_round(low) or is_round(high):
            is_rest = np.isfinite(values)
            for pick in (np.min, np.max):
                for _ in range(_MOST_AT_AN_END):
                    if not is_rest.any() or not is_round(end := float(pick(values[is_rest]))):
                        break
                    is_end = values == end
                    self.ends[end] += int(is_end.sum() if counts is None else counts[is_end].sum())
                    is_rest &= ~is_end
            if not len(rest := values[is_rest]):
                return
            low, high = float(rest.min()), float(rest.max())
            self.n_distinct = max(self.n_distinct, len(set(rest[:: 1 + len(rest) // 200].tolist())))
        self.low, self.high = min(self.low, low), max(self.high, high)

    def __or__(self, other: "Extremes") -> "Extremes":
        low, high = min(self.low, other.low), max(self.high, other.high)
        return Extremes(self.ends + other.ends, low, high, self.n_distinct + other.n_distinct)

    def apart(self) -> Iterator[tuple[float, int, float, float, float]]:
        """Each end value that room sets apart: with its count, that room, and the others' range.

        Of several round values at an end, those beyond the widest room are taken.
        """
        if not self.ends or self.low > self.high:
            return
        for sign, near, far in ((1, self.low, self.high), (-1, -self.high, -self.low)):
            steps = [*sorted(sign * end for end in self.ends if sign * end < near), near]
            rooms = np.diff(steps).tolist()
            if not rooms:
                continue
            # In -9999, -999, 0 the widest room is the outer one, yet both stand apart.
            wide = [at for at, room in enumerate(rooms) if room > far - steps[at + 1]]
            cut = wide[-1] if wide else rooms.index(max(rooms))
            low, high = sorted((sign * steps[cut + 1], sign * far))
            for step in steps[: cut + 1]:
                yield sign * step, self.ends[sign * step], steps[cut + 1] - step, low, high


def is_round_number(value: float) -> bool:
    return (value < 0 and value.is_integer()) or (abs(value) >= 99 and _is_conventional(value))


def is_round_day(days: float) -> bool:
    day = _day(days)
    return day.year == 9999 or (day.month, day.day) in ((1, 1), (12, 30), (12, 31))


def among_numbers(extremes: Extremes, elsewhere: Collection[str] = ()) -> Iterator[Placeholder]:
    """`elsewhere` are those that other columns of the table make certain."""
    for value, count, room, low, high in extremes.apart():
        if low == high:
            continue
        spelling, distance = f"{value:.15g}", room / (high - low)
        is_varied = extremes.n_distinct >= _VARIED
        is_only_negative = value < 0 <= low
        if not _is_conventional(value):
            is_certain = distance >= 3 and count >= _REPEATED and is_varied
            is_likely = count >= _REPEATED and is_varied and (distance >= 0.5 or is_only_negative)
            # Below 0, 1 and 2, the values -3, -2 and -1 are only more of the same.
            is_likely &= room > 1 or len(extremes.ends) == 1
        elif value < 0:
            is_certain = distance >= 1 or (is_only_negative and count > 1)
            is_likely = distance >= 0.2 and count > 1
        else:
            is_certain = distance >= 10 and count > 1 and is_varied
            is_likely = distance >= 0.5 and count > 1
        is_certain |= is_likely and spelling in elsewhere
        if is_certain or is_likely:
            yield Placeholder(spelling, count, is_certain)


def among_days(extremes: Extremes) -> Iterator[Placeholder]:
    for days, count, room, low, high in extremes.apart():
        day, distance = _day(days), room / max(high - low, 1)
        if room < _DECADE or (count < 2 and 1 < day.year < 9999):
            continue
        is_conventional = day.isoformat() in _FIRST_DAYS and distance >= 0.25
        is_certain = is_conventional or day.year in (1, 9999) or distance >= 3
        yield Placeholder(day.isoformat(), count, is_certain)


def _is_conventional(value: float) -> bool:
    return bool(_CONVENTIONAL.fullmatch(f"{value:.15g}"))


def _day(days: float) -> date:
    return _DAY_ZERO + timedelta(days=min(max(days, -719_162), 2_932_896))
