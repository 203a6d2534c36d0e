"""Distances between two sets of rows, whole or a block at a time."""

from collections.abc import Callable, Iterator

import numpy as np

from counterpoise.neighbors.exact import CHUNK, add_block
from counterpoise.neighbors.space import Points, Space
from counterpoise.threads import for_slices
from counterpoise.types import Floats, Indices

BLOCK_PAIRS = 1 << 22
TASK_TERMS = 1 << 24


def distances(
    space: Space, queries: Indices | Points | None = None, among: Indices | Points | None = None
) -> Floats:
    """The (queries, among) matrix of distances.

    Either side is row positions, new rows from `space.place`, or None for every row.
    """
    return space.finish(pair_sums(space, queries, among))


def pair_sums(
    space: Space, queries: Indices | Points | None, among: Indices | Points | None
) -> Floats:
    """`distances` as sums of terms, which compare exactly with those of an `Index`."""
    source, rows = space.resolve(queries)
    target, columns = space.resolve(among)
    return _measure(space, summer(space, source, target, columns), rows, len(columns))


def distance_blocks(
    space: Space, queries: Indices | Points | None = None, among: Indices | Points | None = None
) -> Iterator[tuple[slice, Floats]]:
    """`distances` in bounded memory: each block with the slice of the queries that it covers."""
    source, rows = space.resolve(queries)
    target, columns = space.resolve(among)
    add_sums = summer(space, source, target, columns)
    step = max(1, BLOCK_PAIRS // max(len(columns), 1))
    for start in range(0, len(rows), step):
        part = slice(start, min(start + step, len(rows)))
        yield part, space.finish(_measure(space, add_sums, rows[part], len(columns)))


def summer(
    space: Space, source: Points, target: Points, columns: Indices
) -> Callable[[Indices, Floats], None]:
    """A function that fills a block of zeros with the sums from some rows of `source`."""
    if target.words is not None:
        words = target.words[columns]
        by_word, lengths = words.T.tocsr(), words.multiply(words).sum(axis=1)

    def add_sums(rows: Indices, out: Floats) -> None:
        if target.words is not None:
            asked = source.words[rows]
            (-2 * asked @ by_word).toarray(out=out)
            out += lengths
            out += asked.multiply(asked).sum(axis=1)[:, None]
            # Rounding error must not decide between texts that are equally far.
            np.abs(out.round(11, out=out), out=out)
        scratch = np.empty((target.dense.shape[1], CHUNK))
        add_block(source.dense, rows, target.dense, columns, *space.metric_weights, out, scratch)

    return add_sums


def _measure(
    space: Space, add_sums: Callable[[Indices, Floats], None], rows: Indices, n_columns: int
) -> Floats:
    out = np.zeros((len(rows), n_columns))

    def work(part: slice) -> None:
        add_sums(rows[part], out[part])

    step = max(20, TASK_TERMS // max(n_columns * len(space.metric_weights.scale), 1))
    for_slices(work, len(rows), step, space.n_jobs)
    return out
