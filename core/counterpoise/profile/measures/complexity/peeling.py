"""F3 and F4: take away the rows that one column sets apart, the most telling column first.

A step seldom removes many rows or moves many bounds, so only what it touched is counted again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.profile.rows.numeric_view import Numbers, row_blocks
from counterpoise.types import Indices


@dataclass(frozen=True)
class Box:
    """Some rows, the `ends` of each column among them, and how many rows lie on each end.

    `ends` and `n_on_ends` have shape (2, n_columns): low, then high.
    """

    rows: Indices
    ends: Numbers
    n_on_ends: Indices

    @classmethod
    def of(cls, view: Numbers, rows: Indices, columns: Indices) -> Self:
        ends = np.full((2, len(columns)), [[np.inf], [-np.inf]], dtype=np.float32)
        for cells in _blocks(view, rows, columns):
            ends[:] = np.minimum(ends[0], cells.min(axis=1)), np.maximum(ends[1], cells.max(axis=1))
        return cls(rows, ends, _count_on_ends(view, rows, columns, ends))

    @classmethod
    def around(cls, boxes: Sequence["Box"]) -> Self:
        theirs = np.array([box.ends for box in boxes])
        ends = np.array([theirs[:, 0].min(axis=0), theirs[:, 1].max(axis=0)])
        n_on_ends = np.sum([box.n_on_ends for box in boxes], axis=0, where=theirs == ends)
        return cls(np.concatenate([box.rows for box in boxes]), ends, n_on_ends)

    def overlap(self, other: "Box") -> Numbers:
        """The ends of what the two have in common. Where that is nothing, low is above high."""
        low, high = np.maximum(self.ends[0], other.ends[0]), np.minimum(self.ends[1], other.ends[1])
        return np.array([low, high])

    def cut(self, view: Numbers, column: int, ends: Numbers) -> tuple["Box", Indices]:
        """The box of the rows between `ends` in one column, and the other rows."""
        if ends[0] <= self.ends[0, column] and self.ends[1, column] <= ends[1]:
            return self, self.rows[:0]
        cells = view[self.rows, column]
        stays = (cells >= ends[0]) & (cells <= ends[1])
        rows, gone, every = self.rows[stays], self.rows[~stays], np.arange(view.shape[1])
        left = Box(
            rows, self.ends.copy(), self.n_on_ends - _count_on_ends(view, gone, every, self.ends)
        )
        moved = np.flatnonzero(left.n_on_ends.min(axis=0) == 0)
        again = Box.of(view, rows, moved)
        left.ends[:, moved], left.n_on_ends[:, moved] = again.ends, again.n_on_ends
        return left, gone


def peel(view: Numbers, first: Box, second: Box, *, counts_both: bool) -> tuple[int, int]:
    """Rows in the overlap of the best column, and after using every column in turn.

    The rows of `second` are counted only with `counts_both`.
    """
    boxes, n_counted, every = [first, second], 1 + counts_both, np.arange(view.shape[1])
    remaining = [sum(len(box.rows) for box in boxes[:n_counted])]
    overlap, is_used = np.full_like(first.ends, np.nan), np.zeros(len(every), dtype=bool)
    n_outside = np.zeros((n_counted, len(every)), dtype=np.intp)
    while True:
        before, overlap = overlap, boxes[0].overlap(boxes[1])
        has_moved = (overlap != before).any(axis=0)
        for box, counts in zip(boxes, n_outside, strict=False):
            columns = np.flatnonzero(has_moved & (overlap != box.ends).any(axis=0))
            counts[has_moved] = 0
            counts[columns] = _count_outside(view, box.rows, columns, overlap[:, columns])
        # A column that has been used may have rows outside again, but has no second turn.
        best = int(np.where(is_used, -1, n_outside.sum(axis=0)).argmax())
        remaining.append(remaining[-1] - int(n_outside[:, best].sum()))
        is_used[best] = True
        if remaining[-1] in (0, remaining[-2]) or is_used.all():
            return remaining[1], remaining[-1]
        for side, box in enumerate(boxes):
            boxes[side], gone = box.cut(view, best, overlap[:, best])
            if side < n_counted:
                n_outside[side] -= _count_outside(view, gone, every, overlap)


def _count_on_ends(view: Numbers, rows: Indices, columns: Indices, ends: Numbers) -> Indices:
    counts = np.zeros(ends.shape, dtype=np.intp)
    for cells in _blocks(view, rows, columns):
        counts += (cells == ends[:, :, None]).sum(axis=2, dtype=np.int32)
    return counts


def _count_outside(view: Numbers, rows: Indices, columns: Indices, ends: Numbers) -> Indices:
    counts, (low, high) = np.zeros(len(columns), dtype=np.intp), ends[:, :, None]
    for cells in _blocks(view, rows, columns):
        counts += ((cells < low) | (cells > high)).sum(axis=1, dtype=np.int32)
    return counts


def _blocks(view: Numbers, rows: Indices, columns: Indices) -> Iterator[Numbers]:
    """The cells, a column to a line, which is the way that NumPy reduces them quickly."""
    for block in row_blocks(len(rows) if len(columns) else 0, len(columns)):
        if len(columns) > view.shape[1] // 8:
            yield view.take(rows[block], axis=0).T[columns]
        else:
            yield view.take(rows[block] * view.shape[1] + columns[:, None])
