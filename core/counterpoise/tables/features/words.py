"""The terms of free text: words, punctuation, and shapes that carry over to unseen words."""

import re
from collections import Counter
from itertools import filterfalse

import polars as pl

# Chinese and Japanese have no spaces, so each of their characters is a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|\S")
_STEM_LENGTH = 4
_MOST_TERMS, _MOST_TABLE_TERMS = 20_000, 100_000
_MOST_DOCUMENTS, _MOST_BYTES = 50_000, 16 << 20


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


def vocabulary(documents: pl.Series, n_columns: int = 1) -> list[str]:
    """The most widespread terms that occur in at least two documents, sorted.

    A table's `n_columns` of text share the limits on terms, and on the text that is read for them.
    """
    n_bytes = int(documents.str.len_bytes().cast(pl.Int64).sum()) * n_columns
    n_read = min(max(len(documents) * _MOST_BYTES // (n_bytes + 1), 100), _MOST_DOCUMENTS)
    spread: Counter[str] = Counter()
    for document in documents.gather_every(-(-len(documents) // n_read)):
        spread.update(terms_of(document))
    ranked = sorted((-count, term) for term, count in spread.items() if count > 1)
    return sorted(term for _, term in ranked[: min(_MOST_TERMS, _MOST_TABLE_TERMS // n_columns)])
