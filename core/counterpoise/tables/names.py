"""Column names: making them unique, and finding them despite case and spacing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence


def unique_names(header: Sequence[str | None], warnings: list[str]) -> list[str]:
    """Strip the names, call a blank one `column_N`, and number the repeats."""
    given = [" ".join((name or "").replace("\0", "").split()) for name in header]
    taken, used, names = set(given), set(), []
    for position, name in enumerate(given, 1):
        unique = name
        if not name or name in used:
            stem = unique = name or f"column_{position}"
            copy = 1
            while unique in taken:
                copy += 1
                unique = f"{stem}_{copy}"
            if name:
                warnings.append(f"Column {position} repeats the name {name!r}: it is {unique!r}.")
        taken.add(unique)
        used.add(unique)
        names.append(unique)
    return names


def match_names(wanted: Collection[str], given: Collection[str]) -> dict[str, str]:
    """The given name for each wanted one: itself, or the only one that is spelt much the same."""
    exact = set(given).intersection(wanted)
    matched = {name: name for name in exact}
    if len(exact) < len(wanted):
        spare = [name for name in given if name not in exact]
        absent = [name for name in wanted if name not in exact]
        uses = Counter(map(_fold, [*spare, *absent]))
        by_fold = {_fold(name): name for name in spare}
        for name in absent:
            if uses[fold := _fold(name)] == 2 and fold in by_fold:
                matched[name] = by_fold[fold]
    return matched


def _fold(name: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFC", str(name))).strip().casefold()
