"""When two cells name the same category."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date

import polars as pl

from counterpoise.types import Label

# Gaps in any column, in lower case.
GAPS = frozenset({"", "?", "n/a", "#n/a", "null", "nan", "<na>", "\\n"})
# Gaps among numbers, dates and booleans. Among words they may be real categories.
GAPS_AMONG_VALUES = GAPS | {
    *("na", "n.a.", "none", "nil", "nat", "missing", "-", "--", ".", "\u2013", "\u2014"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_DECIMAL = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:e-[0-9]+)?")
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def label_key(value: object) -> str | None:
    """What is left of a label without its case, outer spaces and type, or None for a gap.

    `1`, `1.0`, `"1"` and `" 1.0"` share a key, as do `True` and `"TRUE"`; `"01"` has its own.
    """
    if value is None:
        return None
    text = value.isoformat() if isinstance(value, date) else str(value)
    key = text.strip().casefold()
    if key in GAPS:
        return None
    if not key.isascii():
        return unicodedata.normalize("NFKC", key)
    whole = _WHOLE.fullmatch(key) if key[-1] == "0" else None
    return whole[1] if whole else key


def group_spellings(cells: pl.Series) -> dict[str, list[tuple[Label, int]]]:
    """Each key's spellings with their counts, the most frequent first."""
    counted = cells.rename("cell").drop_nulls().value_counts()
    groups: dict[str, list[tuple[Label, int]]] = {}
    for value, count in counted.sort("count", "cell", descending=[True, False]).iter_rows():
        if (key := label_key(value)) is not None:
            groups.setdefault(key, []).append((value, count))
    return groups


def as_label(value: object) -> Label:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, bool | int | float) else str(value)


def _decimal_value(key: str | None) -> float | None:
    return float(key) if key and _DECIMAL.fullmatch(key) else None


class Codebook:
    """Finds a value's position among known labels, however it is spelt."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self._by_key = {label_key(label): code for code, label in enumerate(labels)}
        self._add_synonyms()
        # "1.50" may come back as the number 1.5, unless "1.5" is a label of its own.
        self._by_number: dict[float | None, int | None] = {None: None}
        for key, code in self._by_key.items():
            number = _decimal_value(key)
            self._by_number[number] = None if number in self._by_number else code

    def code(self, value: object) -> int | None:
        key = label_key(value)
        return (
            self._by_key[key] if key in self._by_key else self._by_number.get(_decimal_value(key))
        )

    def _add_synonyms(self) -> None:
        """A yes/no column also answers to true/false and 1/0."""
        by_truth = {TRUTHS.get(key or ""): code for key, code in self._by_key.items()}
        if len(self._by_key) == 2 and set(by_truth) == {True, False}:
            self._by_key = {key: by_truth[truth] for key, truth in TRUTHS.items()}
