"""The terms of free text: words, punctuation, and shapes that carry over to unseen words."""

import re
from collections import Counter

import polars as pl

# Chinese and Japanese have no spaces, so each of their characters is a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+|\d+|\S")
_STEM_LENGTH = 4
_MOST_TERMS = 20_000
_MOST_DOCUMENTS = 50_000


def terms_of(text: str) -> set[str]:
    """Stored vocabularies depend on these rules: a change needs a new encoder version."""
    tokens = _TOKEN.findall(text)
    if not tokens:
        return set()
    terms = {f"<{1 << len(tokens).bit_length() - 1}+ words>"}
    for token in tokens:
        word = token.casefold()
        terms.add(word)
        if token.isdigit():
            terms.add(f"<{min(len(token), 12)} digits>")
        elif len(token) > 1 and token.isupper():
            terms.add("<capitals>")
        if len(word) > _STEM_LENGTH:
            terms.add(word[:_STEM_LENGTH] + "*")
    return terms


def vocabulary(documents: pl.Series) -> list[str]:
    """The most widespread terms that occur in at least two documents, sorted."""
    spread: Counter[str] = Counter()
    for document in documents.gather_every(-(-len(documents) // _MOST_DOCUMENTS)):
        spread.update(terms_of(document))
    ranked = sorted((-count, term) for term, count in spread.items() if count > 1)
    return sorted(term for _, term in ranked[:_MOST_TERMS])
