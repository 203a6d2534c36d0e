"""Numbers and values as they read in a sentence."""

from collections.abc import Iterable
from typing import Protocol


class Interval(Protocol):
    low: float | None
    high: float | None
    reason: str | None


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{100 * share:.2g}%"


def figure(value: float, digits: int = 3) -> str:
    """So many significant digits, written out unless the number is vast or minute."""
    rounded = float(f"{value:.{digits}g}")
    return f"{rounded:,.15g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(values: list[str], most: int = 5) -> str:
    """A few values, quoted, for a message."""
    shown = ", ".join(quoted(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some_rows(numbers: Iterable[int], most: int = 5) -> str:
    """`row 4`, `rows 4 and 9`, or the first few and how many more."""
    *first, last = shown = [str(number) for number in numbers]
    if len(shown) > most:
        first, last = shown[:most], f"{len(shown) - most:,} more"
    return f"rows {', '.join(first)} and {last}" if first else f"row {last}"


def cell_text(value: object) -> str:
    """A table's cell: three decimals or digits for a number, and a dash for what is undefined."""
    if isinstance(value, float):
        if 0 < abs(value) < 0.01 or abs(value) >= 1e9:
            return f"{value:.3g}"
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}"
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


def interval_text(interval: Interval) -> str:
    if interval.low is None:
        return interval.reason or ""
    return f"{cell_text(interval.low)} to {cell_text(interval.high)}"
