"""The three ways to make a row: copy one, step between two, or add noise to one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from counterpoise.compiling import kernel
from counterpoise.neighbors import as_dense, moments, plain_columns
from counterpoise.sampling.rows import NewRows, SamplerInput
from counterpoise.threads import for_slices
from counterpoise.types import Floats, Indices, Matrix

BLOCK_CELLS = 1 << 16
TASK_BLOCKS = 8


def copies(rows: SamplerInput, parents: Indices) -> NewRows:
    alone = np.full(len(parents), -1)
    return NewRows(rows.X[parents], rows.y[parents], parents, alone, np.zeros(len(parents), bool))


def interpolate(rows: SamplerInput, parents: Indices, partners: Indices, steps: Floats) -> NewRows:
    """Rows at `steps` of the way from `parents` to `partners`, with the parents' targets.

    What cannot be split, a category or a missing value, comes from the partner with probability
    `step`, as does a whole one-hot group, and whole numbers round up or down at random. So every
    column's mean is unbiased.
    """
    if sparse.issparse(rows.X):
        plain, words, widen = _split(rows)
        new = interpolate(plain, parents, partners, steps)
        start = words[parents]
        mixed = start + sparse.diags_array(steps) @ (words[partners] - start)
        is_whole = np.isin(mixed.indices, rows.integers)
        mixed.data[is_whole] = round_at_random(mixed.data[is_whole], _generator(rows))
        X = widen(new.X) + mixed
        if rows.one_hot.n_groups:
            is_far = _generator(rows).random(len(steps)) < steps
            X = _with_groups_of(rows, np.where(is_far, partners, parents), X)
        return new._replace(X=X)

    one_hot = rows.one_hot

    def fill(part: slice, out: Floats, rng: np.random.Generator) -> None:
        starts, ends, step = parents[part], partners[part], steps[part]
        has_missing = _step_between(rows.X, starts, ends, step, out)
        if len(rows.integers):
            out[:, rows.integers] = round_at_random(out[:, rows.integers], rng)
        if has_missing or len(rows.categorical):
            out[:, rows.categorical] = np.nan
            at, column = np.nonzero(np.isnan(out))
            donors = np.where(rng.random(len(at)) < step[at], ends[at], starts[at])
            out[at, column] = rows.X[donors, column]
        if one_hot.n_groups:
            is_far = rng.random((len(out), one_hot.n_groups)) < step[:, None]
            one_hot.copy(rows.X, np.where(is_far, ends[:, None], starts[:, None]), out)

    is_pair = parents != partners
    X = _in_blocks(rows, len(parents), fill)
    return NewRows(X, rows.y[parents], parents, np.where(is_pair, partners, -1), is_pair)


@kernel
def _step_between(X: Floats, starts: Indices, ends: Indices, steps: Floats, out: Floats) -> bool:
    """Fill `out` in one pass over memory, and say whether it has a missing value."""
    has_missing = False
    for at in range(len(out)):
        start, end, step = starts[at], ends[at], steps[at]
        for column in range(X.shape[1]):
            value = X[start, column] + step * (X[end, column] - X[start, column])
            out[at, column] = value
            has_missing |= value != value
    return has_missing


def jitter(
    rows: SamplerInput, parents: Indices, peers: Indices, factor: float | Floats, *, redraw: bool
) -> NewRows:
    """`parents` plus Gaussian noise of `factor` times each column's deviation among `peers`.

    `factor` is one number, or one for each new row. With `redraw`, categories and one-hot
    groups are drawn from the peers. Missing values and words stay the parent's, and whole numbers
    stay within their column's range.
    """
    if sparse.issparse(rows.X):
        plain, words, widen = _split(rows)
        new = jitter(plain, parents, peers, factor, redraw=redraw)
        return new._replace(X=_with_groups_of(rows, parents, widen(new.X) + words[parents]))
    deviations = moments(rows.X[peers], ddof=1)[1]
    deviations[rows.categorical] = 0.0
    factors = np.broadcast_to(factor, len(parents))
    whole, one_hot = rows.X[:, rows.integers], rows.one_hot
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
        if one_hot.n_groups:
            shape = (len(out), one_hot.n_groups)
            own = np.broadcast_to(parents[part, None], shape)
            one_hot.copy(rows.X, rng.choice(peers, shape) if redraw else own, out)

    X, alone = _in_blocks(rows, len(parents), fill), np.full(len(parents), -1)
    return NewRows(X, rows.y[parents], parents, alone, np.full(len(parents), len(peers) > 1))


def _with_groups_of(rows: SamplerInput, donors: Indices, X: Matrix) -> Matrix:
    """Sparse new rows with all the one-hot groups of their `donors`."""
    if not rows.one_hot.n_groups:
        return X
    is_grouped = np.isin(np.arange(X.shape[1]), rows.one_hot.columns).astype(float)
    others, groups = sparse.diags_array(1 - is_grouped), sparse.diags_array(is_grouped)
    return sparse.csr_array(X @ others + rows.X[donors] @ groups)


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
    # Room in front, which costs nothing until `SamplerOutput.matrix` puts the old rows there.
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
