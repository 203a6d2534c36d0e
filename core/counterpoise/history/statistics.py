"""Every statistic that a history feature can be: its name, its words and what it reads.

`kernel.py` computes them, and `candidates.py` says which to try on a log.
"""

from dataclasses import dataclass
from typing import Any, Literal

# What a statistic is computed from, each by its own function in `kernel.py`: the running totals at
# both ends of its span, single rows in the span, or the keys at the far end of those rows.
FROM_TOTALS, FROM_ROWS, FROM_PARTNERS = range(3)
# What a running total adds up. Of a class label, `VALUES` counts the rows of that class too.
KNOWN_CELLS, VALUES, SQUARES, IN_CLASS, IN_OTHER_CLASS = range(5)
_MEAN, _VARIANCE = (KNOWN_CELLS, VALUES), (KNOWN_CELLS, VALUES, SQUARES)
_COUNTS = (KNOWN_CELLS, IN_CLASS)


@dataclass(frozen=True)
class Statistic:
    """What the rest of the package needs to know of a statistic.

    Attributes
    ----------
    code : int
        Its number in the kernel. Model files hold its name instead.
    source : int
        `FROM_TOTALS`, `FROM_ROWS` or `FROM_PARTNERS`.
    words : str
        A feature's name for users, with the placeholders of `names.describe`.
    number : {"needed", "optional", "none"}
        Whether a feature names a column to summarize.
    totals : tuple of int
        The running totals of that column which the kernel reads.
    needs : tuple of str
        The other fields that a `Feature` must set.
    compares_own_cell : bool
        Whether it rises with the row's own cell, and so cannot be of the target.
    reads_position : bool
    grows : bool
        Whether it can grow with the log's age. Such a feature is dropped if it does.
    """

    code: int
    source: int
    words: str
    number: Literal["needed", "optional", "none"] = "needed"
    totals: tuple[int, ...] = ()
    needs: tuple[str, ...] = ()
    compares_own_cell: bool = False
    reads_position: bool = False
    grows: bool = False


STATISTICS: dict[str, Statistic] = {}


def _declare(name: str, source: int, words: str, **facts: Any) -> int:
    STATISTICS[name] = Statistic(len(STATISTICS), source, words, **facts)
    return STATISTICS[name].code


COUNT = _declare("count", FROM_TOTALS, "{whose} rows {within}", number="none", grows=True)
SUM = _declare("sum", FROM_TOTALS, "{whose} {total} {within}", totals=_MEAN, grows=True)
MEAN = _declare("mean", FROM_TOTALS, "{whose} {mean} {within}", totals=_MEAN)
DEVIATION = _declare(
    "deviation", FROM_TOTALS, "{whose} standard deviation of {number} {within}", totals=_VARIANCE
)
TREND = _declare(
    "trend",
    FROM_TOTALS,
    "{whose} {mean} {within} minus that {baseline}",
    totals=_MEAN,
    needs=("baseline",),
)
DIFFERENCE = _declare(
    "difference",
    FROM_TOTALS,
    "{number} minus {whose} mean {within}",
    totals=_MEAN,
    compares_own_cell=True,
)
RATIO = _declare(
    "ratio",
    FROM_TOTALS,
    "{number} over {whose} mean {within}",
    totals=_MEAN,
    compares_own_cell=True,
)
Z_SCORE = _declare(
    "z_score",
    FROM_TOTALS,
    "{number} in standard deviations from {whose} mean {within}",
    totals=_VARIANCE,
    compares_own_cell=True,
)

LAG = _declare("lag", FROM_ROWS, "{whose} {number} {last} rows back")
AGE = _declare("age", FROM_ROWS, "{since} {whose} {earliest}", number="optional", grows=True)
PACE = _declare(
    "pace",
    FROM_ROWS,
    "{whose} pace {within} over that {baseline}",
    number="none",
    needs=("baseline",),
)
DISTANCE = _declare(
    "distance", FROM_ROWS, "distance from {whose} {place}", number="none", reads_position=True
)
SPEED = _declare(
    "speed", FROM_ROWS, "speed from {whose} {place}", number="none", reads_position=True
)
SINCE_LATEST = _declare("since_latest", FROM_ROWS, "{since} {whose} last {case}", totals=_COUNTS)
SINCE_EARLIEST = _declare(
    "since_earliest", FROM_ROWS, "{since} {whose} first {case} {within}", totals=_COUNTS
)
SINCE_OTHER = _declare(
    "since_other",
    FROM_ROWS,
    "{since} {whose} last row without {case}",
    totals=(KNOWN_CELLS, IN_OTHER_CLASS),
)
KNOWN_SINCE = _declare(
    "known_since", FROM_ROWS, "{whose} labelled rows since its last {case}", totals=_COUNTS
)

DISTINCT = _declare(
    "distinct", FROM_PARTNERS, "{whose} distinct {partners} {within}", number="none"
)
SHARED = _declare(
    "shared",
    FROM_PARTNERS,
    "{whose} {partners} that have rows with this {other} as {via}",
    number="none",
    needs=("via", "other"),
)
PARTNERS_MEAN = _declare(
    "partners_mean",
    FROM_PARTNERS,
    "{mean} among {whose} {partners}, as {via}s",
    totals=_MEAN,
    needs=("via",),
)
