"""Column names: making them unique, and finding them despite case and spacing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from counterpoise.notices import Notice
from counterpoise.tables.cells.formulas import without_guards
from counterpoise.wording import listed


def unique_names(header: Sequence[str | None], warnings: list[str]) -> list[str]:
    """Strip the names, call a blank one `column_N`, and number the repeats."""
    given = [literal_name(" ".join((name or "").replace("\0", "").split())) for name in header]
    taken, copies = set(given), Counter[str]()
    names, renamed = [], []
    for position, name in enumerate(given, 1):
        unique = stem = name or f"column_{position}"
        if not name or copies[name]:
            while unique in taken:
                copies[stem] = max(copies[stem], 1) + 1
                unique = f"{stem}_{copies[stem]}"
            renamed += [unique] if name else []
        copies[unique] = 1
        taken.add(unique)
        names.append(unique)
    if renamed:
        message = f"Columns that repeat a name were numbered: {listed(renamed)}."
        warnings.append(Notice("columns_renamed", message, names=renamed))
    return names


def literal_name(name: str) -> str:
    """Polars takes `*` and `^...$` for patterns. With an underscore, they still match as names."""
    return f"{name}_" if name == "*" or (name.startswith("^") and name.endswith("$")) else name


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
    text = unicodedata.normalize("NFC", without_guards(str(name)))
    return re.sub(r"[\s_]+", " ", text).strip().casefold()
