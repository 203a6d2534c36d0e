"""The three ways to make a row: copy one, step between two, or add noise to one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from counterpoise.compiling import kernel
from counterpoise.neighbors import as_dense, for_slices, moments, plain_columns
from counterpoise.sampling.rows import NewRows, SamplerInput
from counterpoise.types import Floats, Indices, Matrix

BLOCK_CELLS = 1 << 16
TASK_BLOCKS = 8


def copies(rows: SamplerInput, parents: Indices) -> NewRows:
    alone = np.full(len(parents), -1)
    return NewRows(rows.X[parents], rows.y[parents], parents, alone, np.zeros(len(parents), bool))


def interpolate(rows: SamplerInput, parents: Indices, partners: Indices, steps: Floats) -> NewRows:
    """Rows at `steps` of the way from `parents` to `partners`, with the parents' targets.

    What cannot be split, a category or a gap, comes from the partner with probability `step`,
    and whole numbers round up or down at random. So every column's mean is unbiased.
    """
    if sparse.issparse(rows.X):
        plain, words, widen = _split(rows)
        new = interpolate(plain, parents, partners, steps)
        start = words[parents]
        mixed = start + sparse.diags_array(steps) @ (words[partners] - start)
        is_whole = np.isin(mixed.indices, rows.integers)
        mixed.data[is_whole] = round_at_random(mixed.data[is_whole], _generator(rows))
        return new._replace(X=widen(new.X) + mixed)

    def fill(part: slice, out: Floats, rng: np.random.Generator) -> None:
        starts, ends, step = parents[part], partners[part], steps[part]
        has_gaps = _step_between(rows.X, starts, ends, step, out)
        if len(rows.integers):
            out[:, rows.integers] = round_at_random(out[:, rows.integers], rng)
        if has_gaps or len(rows.categorical):
            out[:, rows.categorical] = np.nan
            at, column = np.nonzero(np.isnan(out))
            donors = np.where(rng.random(len(at)) < step[at], ends[at], starts[at])
            out[at, column] = rows.X[donors, column]

    is_pair = parents != partners
    X = _in_blocks(rows, len(parents), fill)
    return NewRows(X, rows.y[parents], parents, np.where(is_pair, partners, -1), is_pair)


@kernel
def _step_between(X: Floats, starts: Indices, ends: Indices, steps: Floats, out: Floats) -> bool:
    """Fill `out` in one pass over memory, and say whether it has a gap."""
    has_gaps = False
    for at in range(len(out)):
        start, end, step = starts[at], ends[at], steps[at]
        for column in range(X.shape[1]):
            value = X[start, column] + step * (X[end, column] - X[start, column])
            out[at, column] = value
            has_gaps |= value != value
    return has_gaps


def jitter(
    rows: SamplerInput, parents: Indices, peers: Indices, factor: float | Floats, *, redraw: bool
) -> NewRows:
    """`parents` plus Gaussian noise of `factor` times each column's deviation among `peers`.

    `factor` is one number, or one for each new row. With `redraw`, categories are drawn from the
    peers. Gaps and words stay the parent's, and whole numbers stay within their column's range.
    """
    if sparse.issparse(rows.X):
        plain, words, widen = _split(rows)
        new = jitter(plain, parents, peers, factor, redraw=redraw)
        return new._replace(X=widen(new.X) + words[parents])
    deviations = moments(rows.X[peers], ddof=1)[1]
    deviations[rows.categorical] = 0.0
    factors = np.broadcast_to(factor, len(parents))
    whole = rows.X[:, rows.integers]
    low, high = np.fmin.reduce(whole), np.fmax.reduce(whole)

    def fill(part: slice, out: Floats, rng: np.random.Generator) -> None:
        rng.standard_normal(out=out)
        out *= deviations
        out *= factors[part, None]
        out += rows.X.take(parents[part], axis=0)
        out[:, rows.integers] = round_at_random(out[:, rows.integers], rng).clip(low, high)
        if redraw:
            donors = rng.choice(peers, (len(out), len(rows.categorical)))
            out[:, rows.categorical] = rows.X[donors, rows.categorical]

    X, alone = _in_blocks(rows, len(parents), fill), np.full(len(parents), -1)
    return NewRows(X, rows.y[parents], parents, alone, np.full(len(parents), len(peers) > 1))


def round_at_random(values: Floats, rng: np.random.Generator) -> Floats:
    """2.25 becomes 3 one time in four, and otherwise 2."""
    whole = np.floor(values)
    return whole + (rng.random(values.shape) < values - whole)


def _generator(rows: SamplerInput) -> np.random.Generator:
    return np.random.default_rng(rows.rng.randint(2**31 - 1))


def _in_blocks(
    rows: SamplerInput, n_rows: int, fill: Callable[[slice, Floats, np.random.Generator], None]
) -> Floats:
    """Fill new rows in blocks that fit the cache. The result is the same on any threads."""
    # Room in front, which costs nothing until `Outcome.matrix` puts the old rows there.
    out = np.empty((len(rows) + n_rows, rows.X.shape[1]))[len(rows) :]
    step, seed = max(1, BLOCK_CELLS // max(out.shape[1], 1)), rows.rng.randint(2**31 - 1)

    def work(task: slice) -> None:
        rng = np.random.default_rng([seed, task.start])
        for start in range(task.start, task.stop, step):
            fill(slice(start, start + step), out[start : start + step], rng)

    for_slices(work, n_rows, TASK_BLOCKS * step, rows.n_jobs)
    return out


def _split(rows: SamplerInput) -> tuple[SamplerInput, Any, Callable[[Floats], Matrix]]:
    """Sparse rows as their plain columns, their words, and a way to put the first back."""
    is_plain = plain_columns(rows.X, rows.categorical.tolist())
    columns = np.flatnonzero(is_plain)
    plain = replace(
        rows,
        X=as_dense(rows.X[:, columns]),
        categorical=np.flatnonzero(np.isin(columns, rows.categorical)),
        integers=np.flatnonzero(np.isin(columns, rows.integers)),
    )
    words: Any = rows.X.copy()
    words.data[is_plain[words.indices]] = 0.0
    words.eliminate_zeros()

    def widen(dense: Floats) -> Matrix:
        narrow = sparse.csr_array(dense)
        parts = (narrow.data, columns[narrow.indices], narrow.indptr)
        return sparse.csr_array(parts, shape=(len(dense), len(is_plain)))

    return plain, words, widen
