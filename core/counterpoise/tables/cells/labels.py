"""When two cells name the same category."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from datetime import date

import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables.cells.formulas import without_guards
from counterpoise.types import Label
from counterpoise.wording import quoted

# Missing values in any column, in lower case.
MISSING_WORDS = frozenset({"", "?", "n/a", "#n/a", "null", "nan", "<na>", "\\n"})
# Missing values among numbers, dates and booleans. Among words they may be real categories.
MISSING_AMONG_VALUES = MISSING_WORDS | {
    *("na", "n.a.", "none", "nil", "nat", "missing", "-", "--", ".", "\u2013", "\u2014"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#spill!", "#calc!"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}
TRUTH_WORDS = {"true": True, "yes": True, "false": False, "no": False}
TRUTHS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "0"), False),
}
_DECIMAL = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:e-[0-9]+)?")
_PADDING = re.compile(r"^0+(?=[0-9]+$)")
_STOP = re.compile(r"(?<=[^\W\d_])\.$")
WHOLE_FLOAT = re.compile(r"(-?(?:0|[1-9][0-9]*))\.0+")


def label_key(value: object) -> str | None:
    """What is left of a label without its case, outer spaces and type, or None for a missing value.

    `1`, `1.0`, `"1"` and `" 1.0"` share a key, as do `True` and `"TRUE"`; `"01"` has its own.
    """
    if value is None:
        return None
    text = value.isoformat() if isinstance(value, date) else str(value)
    key = text.strip().casefold()
    if key in MISSING_WORDS:
        return None
    if not key.isascii():
        return unicodedata.normalize("NFKC", key)
    whole = WHOLE_FLOAT.fullmatch(key) if key[-1] == "0" else None
    return whole[1] if whole else key


def group_spellings(cells: pl.Series) -> dict[str, list[tuple[Label, int]]]:
    """Each label's spellings with their counts, the most frequent first."""
    counted = cells.rename("cell").drop_nulls().value_counts()
    groups: dict[str, list[tuple[Label, int]]] = {}
    for value, count in counted.sort("count", "cell", descending=[True, False]).iter_rows():
        if (key := label_key(value)) is not None:
            groups.setdefault(key, []).append((value, count))
    if len(groups) > 2 and all(_is_plain_truth(key, groups) for key in groups):
        by_truth: dict[str, list[tuple[Label, int]]] = {}
        for key, spellings in groups.items():
            by_truth.setdefault(str(TRUTHS[key]), []).extend(spellings)
        return {key: sorted(group, key=lambda pair: -pair[1]) for key, group in by_truth.items()}
    return groups


def _is_plain_truth(key: str, keys: Collection[str]) -> bool:
    """A letter alone may be short for anything, unless its word is there too."""
    return (
        key in TRUTH_WORDS
        or key in ("0", "1")
        or any(word[0] == key and word in keys for word in TRUTH_WORDS)
    )


def doubtful_pair(column: str, labels: Sequence[Label]) -> list[str]:
    """A warning if two labels that stay apart may well be one value in two spellings."""
    are_truths = len(labels) > 2 and all(label_key(label) in TRUTHS for label in labels)
    first_seen: dict[object, Label] = {}
    for label in labels:
        key = label_key(label) or ""
        outline = TRUTHS[key] if are_truths else _outline(key)
        if (other := first_seen.setdefault(outline, label)) is not label:
            return [
                Notice(
                    "labels_alike",
                    f"In column {column!r}, {quoted(other)} and {quoted(label)} count as two "
                    "values. If they are one, write them alike.",
                    column=column,
                    labels=[other, label],
                )
            ]
    return []


def _outline(key: str) -> str:
    """A key without its accents, the marks between its words, or the zeros that pad a number."""
    if re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", key):
        return (key.rstrip("0").rstrip(".") if "." in key else key).lstrip("0")
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", _STOP.sub("", key)))
    return re.sub(r"(?<=[^\W\d_])[\s_.-]+(?=[^\W_])", "", bare)


def as_label(value: object) -> Label:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, date):
        return value.isoformat()
    return value if isinstance(value, bool | int | float) else str(value)


def _likeness(key: str | None) -> float | str | None:
    """What is left when "1.50" comes back as 1.5, "'+ve" as "+ve", or a word with a full stop."""
    return key and (float(key) if _DECIMAL.fullmatch(key) else _STOP.sub("", without_guards(key)))


class Codebook:
    """Finds a value's position among known labels, however it is spelt."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self._by_key = {label_key(label): code for code, label in enumerate(labels)}
        self._add_synonyms()
        # A likeness that two labels share stands for neither.
        self._by_likeness: dict[float | str | None, int | None] = {None: None}
        for key, code in self._by_key.items():
            # A spreadsheet or a data frame drops the zeros of "0007", but none adds them.
            likeness = _likeness(key and _PADDING.sub("", key))
            self._by_likeness[likeness] = None if likeness in self._by_likeness else code

    def code(self, value: object) -> int | None:
        key = label_key(value)
        return self._by_key[key] if key in self._by_key else self._by_likeness.get(_likeness(key))

    def _add_synonyms(self) -> None:
        """A yes/no column also answers to true/false and 1/0."""
        by_truth = {TRUTHS.get(key or ""): code for key, code in self._by_key.items()}
        if len(self._by_key) == 2 and set(by_truth) == {True, False}:
            self._by_key = {key: by_truth[truth] for key, truth in TRUTHS.items()}
