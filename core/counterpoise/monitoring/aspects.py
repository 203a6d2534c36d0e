"""What is watched in a column of each type, as one number a cell. NaN means "does not apply"."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from counterpoise.evaluation.overlap import column_values
from counterpoise.tables import Column, label_key
from counterpoise.tables.features.fields import DateField
from counterpoise.tables.features.words import terms_of
from counterpoise.types import UNSEEN_CODE, Floats

if TYPE_CHECKING:
    from counterpoise.scoring import Model

# Of a text's commonest words, all make up its `vocabulary`, and the first are watched one by one.
N_COMMON_WORDS, N_WATCHED_WORDS = 200, 30
MOST_CHARACTERS = 1_000


def aspects_of(
    model: "Model", column: Column, cells: pl.Series, words: Sequence[str] = ()
) -> dict[str, Floats]:
    """`missing_words` and `values` for every column, and whatever else its type can change in."""
    if column.holds == "text":
        return _of_text(cells, words)
    values = column_values(model, column, cells)
    is_unknown = ~np.isfinite(values) | ((values == UNSEEN_CODE) & (column.holds == "category"))
    aspects = {"gaps": is_unknown * 1.0, "values": np.where(is_unknown, np.nan, values)}
    if column.holds == "datetime":
        cycles = DateField(column=column, parts=["hour", "weekday"]).from_series(cells).values
        return aspects | {"hour": np.floor(cycles[0]), "weekday": cycles[1]}
    if column.holds == "category":
        missing_words = {None, *map(label_key, column.missing)}
        is_unseen = np.zeros(len(values), dtype=bool)
        is_unseen[is_unknown] = [
            label_key(cell) not in missing_words for cell in cells.filter(is_unknown)
        ]
        is_missing = is_unknown & ~is_unseen
        unseen = np.where(is_missing, np.nan, is_unseen)
        return {"gaps": is_missing * 1.0, "unseen": unseen, "values": aspects["values"]}
    return aspects


def common_words(cells: pl.Series) -> list[str]:
    """The words that most cells hold, the commonest first."""
    spread = Counter(word for text in _texts(cells) if text for word in sorted(_words(text)))
    # A word of few cells is common in this sample only, and new rows would seem to lack it.
    return [word for word, count in spread.most_common(N_COMMON_WORDS) if count >= 10]


def _of_text(cells: pl.Series, words: Sequence[str]) -> dict[str, Floats]:
    texts, common, watched = _texts(cells), set(words), words[:N_WATCHED_WORDS]
    table = np.full((len(texts), 2 + len(watched)), np.nan)
    for row, text in enumerate(texts):
        if text is not None:
            held = _words(text)
            share = len(held & common) / max(len(held), 1)
            table[row] = len(text), share, *(word in held for word in watched)
    names = ["length", "vocabulary", *(f"word {word}" for word in watched)]
    return {"gaps": np.isnan(table[:, 0]) * 1.0, **dict(zip(names, table.T, strict=True))}


def _texts(cells: pl.Series) -> list[str | None]:
    return [label_key(cell) for cell in cells.to_list()]


def _words(text: str) -> set[str]:
    return {term for term in terms_of(text[:MOST_CHARACTERS]) if term.isalnum()}
