"""The terms of free text: words, pairs, whole cells, and shapes that carry over to new words."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import filterfalse, pairwise

import polars as pl

# Chinese and Japanese have no spaces, so each of their characters is a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|\S")
_STEM_LENGTH = 4
_MOST_TERMS, _MOST_TABLE_TERMS = 40_000, 100_000
_MOST_DOCUMENTS, _MOST_BYTES = 50_000, 16 << 20
_PAIRED_CHARACTERS, _LONGEST_WHOLE = 2000, 200
# The share of cells that repeat an earlier one, from which a text is a category as well.
_LEAST_REPEATS = 0.1
WHOLE = "<whole> "


def terms_of(text: str) -> set[str]:
    """Stored vocabularies depend on these rules: a change needs a new encoder version."""
    tokens = _tokens(text)
    if not tokens:
        return set()
    distinct = set(tokens)
    terms = set(map(str.casefold, distinct))
    terms.update([word[:_STEM_LENGTH] + "*" for word in terms if len(word) > _STEM_LENGTH])
    terms.update([f"<{min(len(token), 12)} digits>" for token in filter(str.isdigit, distinct)])
    if any(len(token) > 1 for token in filter(str.isupper, distinct)):
        terms.add("<capitals>")
    terms.add(f"<{1 << len(tokens).bit_length() - 1}+ words>")
    return terms


def _tokens(text: str) -> list[str]:
    """In no order. Most lie between spaces, and `split` finds those far sooner than the pattern."""
    if not text.isascii():
        return _TOKEN.findall(text)
    chunks = text.split()
    others = " ".join(filterfalse(str.isalpha, chunks))
    return [*filter(str.isalpha, chunks), *_TOKEN.findall(others)]


def pairs_of(text: str) -> set[str]:
    """Neighbouring words, of which the first and the last pair with the ends of the text."""
    tokens = _TOKEN.findall(text[:_PAIRED_CHARACTERS].casefold())
    return set(map(" ".join, pairwise(["<start>", *tokens, "<end>"])))


def whole_term(text: str) -> str:
    """The term that stands for a whole cell, as a category does. A missing value has one too."""
    return WHOLE + " ".join(text[:_LONGEST_WHOLE].casefold().split())


def vocabulary(documents: pl.Series, n_columns: int = 1) -> list[str]:
    """The most widespread words and pairs that occur in two documents or more, sorted.

    Where documents often repeat, as the names of products do, their whole terms follow. A table's
    `n_columns` of text share the limits on terms, and on the text that is read for them.
    """
    n_bytes = int(documents.str.len_bytes().cast(pl.Int64).sum()) * n_columns
    n_read = min(max(len(documents) * _MOST_BYTES // (n_bytes + 1), 100), _MOST_DOCUMENTS)
    spread: Counter[str] = Counter()
    for document, count in Counter(documents.gather_every(-(-len(documents) // n_read))).items():
        # A second occurrence is all that a term needs. Further copies would crowd others out.
        spread.update([*terms_of(document), *pairs_of(document)] * min(count, 2))
    most = min(_MOST_TERMS, _MOST_TABLE_TERMS // n_columns)
    words = _commonest({term: count for term, count in spread.items() if count > 1}, most)
    if not words or documents.n_unique() > (1 - _LEAST_REPEATS) * len(documents):
        return words
    wholes: Counter[str] = Counter({WHOLE: len(documents)})
    for document, count in documents.rename("cell").value_counts().iter_rows():
        wholes[whole_term(document)] += count
    return words + _commonest(wholes, most)


def _commonest(counts: Mapping[str, int], most: int) -> list[str]:
    ranked = sorted((-count, term) for term, count in counts.items())
    return sorted(term for _, term in ranked[:most])
