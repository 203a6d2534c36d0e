"""Exact nearest neighbours, with no all-pairs matrix."""

from functools import cached_property

import numpy as np

from counterpoise.errors import InputError
from counterpoise.neighbors.blocks import BLOCK_PAIRS, summer
from counterpoise.neighbors.exact import select
from counterpoise.neighbors.simd import SIMD_WIDTH
from counterpoise.neighbors.space import Points, Space
from counterpoise.neighbors.tree import (
    Singles,
    Sketch,
    Tree,
    build_tree,
    draw_sketch,
    find_leaves,
    fit_sketch,
)
from counterpoise.neighbors.walk import walk
from counterpoise.threads import for_slices
from counterpoise.types import Codes, Floats, Indices

# Up to this many terms, measuring every pair is quicker than building a tree.
FEW_TERMS = 1 << 19
# Among up to this many rows, an approximate search costs as much as an exact one.
FEW_ROWS = 1_000
# A thread is worth starting for about this many terms.
TASK_TERMS = 1 << 25
SKETCH_CELLS = 1 << 18
# `contested` first tries so many classmates, and then `GROWTH` times as many each round.
FIRST_TRY = 128
OTHER_CLASS_ROWS_A_TRY = 64
GROWTH = 5
# For a class smaller than this, finding other-class neighbours costs as much as a full search.
SMALL_SHARE = 0.25


def nearest(
    space: Space, k: int, queries: Indices | Points | None = None, among: Indices | None = None
) -> tuple[Indices, Floats]:
    """The `k` nearest rows to each query and their distances, nearest first, each (queries, k).

    `queries` are row positions, or new rows from `space.place`; `among` are the positions that
    may be found. Both default to every row. A row is never its own neighbour, and ties go to
    the lower position. Where fewer than `k` rows can be found, the rest are -1 at infinity.
    """
    found, sums = Index(space, k, among).search(queries)
    return found, space.finish(sums)


def compile_search() -> None:
    """Compile or load the kernels now, for a process that has time to spare."""
    space = Space.fit(np.arange(FEW_ROWS, dtype=float)[:, None])
    for queries in (np.arange(1), None):
        nearest(space, 1, queries)


class Index:
    """Some rows of a space, ready to be searched more than once. It deals in sums of terms."""

    def __init__(self, space: Space, k: int, among: Indices | None = None) -> None:
        if k < 1:
            raise InputError(f"The number of neighbours must be 1 or more, not {k}.")
        self.space, self.k = space, k
        self.among = np.sort(space.resolve(among)[1])

    def search(
        self,
        queries: Indices | Points | None,
        within: Floats | None = None,
        max_rows: int | None = None,
    ) -> tuple[Indices, Floats]:
        """Find neighbours whose sums are `within` each query's bound; the rest are -1 at infinity.

        With `max_rows`, only about that many likely rows are tried, so the sums are upper bounds.
        """
        source, rows = self.space.resolve(queries)
        own = np.full(len(rows), -1) if isinstance(queries, Points) else rows
        found = np.full((len(rows), self.k), -1)
        sums = np.full(found.shape, np.inf)
        if within is not None:
            sums[:] = within[:, None]
        if max_rows and self.can_approximate(len(rows)):
            self._walk(source.dense, rows, own, found, sums, max_rows)
        elif self._tree_is_quicker(len(rows)):
            self._walk(source.dense, rows, own, found, sums, len(self.among))
        else:
            self._scan(source, rows, own, found, sums)
        sums[found < 0] = np.inf
        return found, sums

    def can_approximate(self, n_queries: int) -> bool:
        """Whether `max_rows` saves any work."""
        return len(self.space) > FEW_ROWS and self._tree_is_quicker(n_queries)

    def _tree_is_quicker(self, n_queries: int) -> bool:
        n_terms = n_queries * len(self.among) * np.count_nonzero(self.space.metric_weights.scale)
        return bool(self.space.points.words is None and n_terms > FEW_TERMS)

    def _scan(
        self, source: Points, rows: Indices, own: Indices, found: Indices, sums: Floats
    ) -> None:
        add_sums = summer(self.space, source, self.space.points, self.among)

        def work(part: slice) -> None:
            block = np.zeros((len(rows[part]), len(self.among)))
            add_sums(rows[part], block)
            select(block, own[part], self.among, found[part], sums[part])

        step = max(1, BLOCK_PAIRS // 8 // max(len(self.among), 1))
        for_slices(work, len(rows), step, self.space.n_jobs)

    @cached_property
    def _sketch(self) -> Sketch:
        return fit_sketch(self.space.points.dense, self.space.metric_weights)

    @cached_property
    def _tree(self) -> Tree:
        space = self.space
        return build_tree(space.points.dense, self.among, self._sketch, self.k + 1, space.n_jobs)

    def _draw(self, source: Floats, rows: Indices) -> tuple[Singles, Floats]:
        points = np.empty((len(rows), len(self._sketch.columns)), dtype=np.float32)
        sizes = np.empty(len(rows))
        draw_sketch(source, rows, *self._sketch, points, sizes)
        return points, sizes

    def _walk(
        self,
        source: Floats,
        rows: Indices,
        own: Indices,
        found: Indices,
        sums: Floats,
        max_rows: int,
    ) -> None:
        space, tree, width = self.space, self._tree, len(self._sketch.columns)
        longest = max(1, SKETCH_CELLS // width // SIMD_WIDTH) * SIMD_WIDTH
        homes = np.empty(len(rows), dtype=np.intp)

        def locate(part: slice) -> None:
            points, _ = self._draw(source, rows[part])
            find_leaves(points, tree.spans, tree.axes, tree.cuts, homes[part])

        for_slices(locate, len(rows), longest, space.n_jobs)
        # NumPy sorts small integers by radix, several times faster.
        order = np.argsort(homes.astype(np.min_scalar_type(len(tree.tiles))), kind="stable")

        def work(part: slice) -> None:
            at = order[part]
            part_found, part_sums = found[at], sums[at]
            walk(
                tree,
                self._sketch.n_plain,
                space.metric_weights,
                space.points.dense,
                source,
                rows[at],
                own[at],
                *self._draw(source, rows[at]),
                homes[at],
                -(-max_rows // SIMD_WIDTH),
                part_found,
                part_sums,
            )
            found[at], sums[at] = part_found, part_sums

        n_packets = max(
            TASK_TERMS // (SIMD_WIDTH * max_rows * width), len(rows) // (64 * SIMD_WIDTH), 1
        )
        for_slices(work, len(rows), min(n_packets * SIMD_WIDTH, longest), space.n_jobs)


def contested(space: Space, y: Codes, rows: Indices, k: int, n_other_class: int = 1) -> Indices:
    """A shortlist of the `rows` that may have `n_other_class` of other classes in their k nearest.

    Any few classmates that are nearer than other classes clear a row. An approximate search finds
    them for most, so few rows need a full search.
    """
    shortlist = [rows[:0]]
    for code in np.flatnonzero(np.bincount(y[rows])):
        in_class = y == code
        if np.count_nonzero(in_class) < SMALL_SHARE * len(y):
            shortlist.append(rows[in_class[rows]])
            continue
        classmates = Index(space, k - n_other_class + 1, np.flatnonzero(in_class))
        other_class = Index(space, n_other_class, np.flatnonzero(~in_class))
        shortlist.append(_uncleared(rows[in_class[rows]], classmates, other_class))
    return np.sort(np.concatenate(shortlist))


def _uncleared(rows: Indices, classmates: Index, other_class: Index) -> Indices:
    if not classmates.can_approximate(len(rows)):
        return rows
    # The nearer the classmates found, the fewer other-class rows need measuring.
    tried = max(
        FIRST_TRY, min(len(other_class.among), len(classmates.among)) // OTHER_CLASS_ROWS_A_TRY
    )
    reach = classmates.search(rows, max_rows=tried)[1][:, -1]
    threat = other_class.search(rows, within=reach)[1][:, -1]
    while True:
        is_open = np.isfinite(threat) & (threat <= reach)
        rows, threat = rows[is_open], threat[is_open]
        tried *= GROWTH
        if 2 * tried > len(classmates.among) or not len(rows):
            return rows
        reach = classmates.search(rows, within=threat, max_rows=tried)[1][:, -1]
