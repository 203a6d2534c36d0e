"""The float64 kernels that define every result. They return sums of terms, see `MetricWeights`."""

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.types import Floats, Indices, Mask

CHUNK = 256


@helper
def term(a: float, b: float, scale: float, fill: float, capped: bool, squared: bool) -> float:
    """What one column adds to the sum for the values `a` and `b`."""
    if capped:
        size = abs(a - b) * scale
        size = size if size < 1.0 else 1.0
        size = 0.0 if ((a != a) & (b != b)) | (scale == 0.0) else size
    else:
        size = abs((fill if a != a else a) - (fill if b != b else b)) * scale
    return size * size if squared else size


@helper
def keep_best(found: Indices, sums: Floats, at: int, row: int, total: float) -> None:
    """Insert `row` in the sorted list `at` if it beats the last entry. Ties go to the lower row."""
    k = found.shape[1]
    rank = k
    while rank > 0:
        ahead, ahead_row = sums[at, rank - 1], found[at, rank - 1]
        if ahead < total or (ahead == total and 0 <= ahead_row < row):
            break
        if rank < k:
            found[at, rank], sums[at, rank] = ahead_row, ahead
        rank -= 1
    if rank < k:
        found[at, rank], sums[at, rank] = row, total


@kernel
def add_block(
    A: Floats,
    a_rows: Indices,
    B: Floats,
    b_rows: Indices,
    scale: Floats,
    fill: Floats,
    capped: Mask,
    squared: bool,
    out: Floats,
    columns: Floats,
) -> None:
    """Add the sum of every pair to `out`. `columns` is scratch, one row a column of `B`."""
    for start in range(0, len(b_rows), CHUNK):
        width = min(CHUNK, len(b_rows) - start)
        for b in range(width):
            for j in range(B.shape[1]):
                columns[j, b] = B[b_rows[start + b], j]
        for a in range(len(a_rows)):
            sums = out[a, start : start + width]
            for j in range(B.shape[1]):
                value, weight, if_missing = A[a_rows[a], j], scale[j], fill[j]
                # Two loops, so that each is free of branches and runs in vector registers.
                if capped[j]:
                    for b in range(width):
                        sums[b] += term(value, columns[j, b], weight, if_missing, np.True_, squared)
                else:
                    for b in range(width):
                        sums[b] += term(
                            value, columns[j, b], weight, if_missing, np.False_, squared
                        )


@kernel
def select(block: Floats, own: Indices, among: Indices, found: Indices, sums: Floats) -> None:
    """Offer each row of `block` to its query's list, but for the query's `own` position."""
    last = found.shape[1] - 1
    for at in range(block.shape[0]):
        for b in range(block.shape[1]):
            if block[at, b] <= sums[at, last] and among[b] != own[at]:
                keep_best(found, sums, at, among[b], block[at, b])
