"""N1 to N4, T1, LSC and the graph measures, by Gower distance.

These depend on how densely the rows lie, so thinning a table would bias them. Each sampled row
is therefore measured against every row of the table. N1 and T1 need all pairs: they are solved
within the sample, then carried over through a related figure that is known in both.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.isotonic import IsotonicRegression

from counterpoise.neighbors import Space, nearest
from counterpoise.profile.measures.complexity import graph
from counterpoise.profile.measures.complexity.gower import Gower
from counterpoise.profile.measures.complexity.linearity import distinct_pairs
from counterpoise.profile.measures.complexity.spheres import (
    count_holders,
    cover,
    sphere_radii,
    table_radii,
)
from counterpoise.profile.measures.complexity.surroundings import Surroundings
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.profile.rows.sample import ClassSample
from counterpoise.threads import in_threads
from counterpoise.types import Codes, Floats, Indices

BLOCK_CELLS = 2_000_000
N_PICKED_LINKS = 8


def row_values(
    X: Floats, y: Codes, categorical: Sequence[int], sample: ClassSample, rng: np.random.Generator
) -> dict[str, Floats]:
    """A value for each sampled row, by measure. The measure is their mean, or for N2 a ratio."""
    space = Space.fit(X, categorical, metric="gower")
    gower, positions = Gower.of(space, categorical), np.arange(len(sample.rows))
    between = gower.only(sample.rows).from_rows(positions)
    around = Surroundings.read(between, positions, sample.y, np.empty((len(positions), 0)))
    on_boundary = graph.on_boundary(between, sample.y).astype(float)
    radii = sphere_radii(around.enemies, around.to_enemy)
    is_centre = cover(between, radii).astype(float)
    links = (between < graph.LINK_DISTANCE) & (sample.y == sample.y[:, None])
    np.fill_diagonal(links, False)
    if sample.is_whole:
        clustered = graph.clustering(links)
    else:
        known, known_holders = _boundary_key(around), count_holders(between, positions, radii)
        around, holders = _survey(gower, table_radii(space, y), y, sample.rows, rng)
        on_boundary = _carry_over(on_boundary, sample.y, known, _boundary_key(around))
        is_centre = _carry_over(is_centre, sample.y, np.log1p(known_holders), np.log1p(holders))
        clustered = graph.sampled_clustering(gower, around.picked_links)
    return {
        "N1": on_boundary,
        "to_friend": around.to_friend,
        "to_enemy": around.to_enemy,
        "N3": around.is_misled.astype(float),
        "N4": _interpolation_errors(space, X, y, categorical, sample, rng),
        "T1": is_centre,
        "LSC": 1 - around.local_sizes / len(y),
        "density": 1 - around.degrees / (len(y) - 1),
        "clsCoef": 1 - clustered,
        "hubs": 1 - graph.hub_scores(links, sample.weights),
    }


def _survey(
    gower: Gower, radii: Numbers, y: Codes, rows: Indices, rng: np.random.Generator
) -> tuple[Surroundings, Indices]:
    """What surrounds each of `rows` in the whole table, and how many spheres hold it."""
    draws, step = rng.random((len(rows), N_PICKED_LINKS)), max(16, BLOCK_CELLS // len(y))

    def read(at: int) -> tuple[Surroundings, Indices]:
        block = slice(at * step, (at + 1) * step)
        lines = gower.from_rows(rows[block])
        around = Surroundings.read(lines, rows[block], y, draws[block])
        return around, count_holders(lines, rows[block], radii)

    parts, holders = zip(*in_threads(read, -(-len(rows) // step)), strict=True)
    return Surroundings.join(parts), np.concatenate(holders)


def _boundary_key(seen: Surroundings) -> Floats:
    return np.where(seen.is_misled, 0, np.log(np.maximum(seen.local_sizes, 2)))


def _carry_over(values: Floats, y: Codes, known: Floats, wanted: Floats) -> Floats:
    """Learn for each class how `values` fall with a figure, `known` in the sample, and apply
    that to the same figure in the table."""
    carried = np.empty(len(values))
    for code in np.unique(y):
        own = y == code
        curve = IsotonicRegression(increasing=False, out_of_bounds="clip")
        carried[own] = curve.fit(known[own], values[own]).predict(wanted[own])
    return carried


def _interpolation_errors(
    space: Space,
    X: Floats,
    y: Codes,
    categorical: Sequence[int],
    sample: ClassSample,
    rng: np.random.Generator,
) -> Floats:
    """Whether a point between two random rows of each sampled row's class is nearest an enemy."""
    ends = np.empty((2, len(sample.rows)), dtype=np.intp)
    for code, count in enumerate(sample.counts):
        members = np.flatnonzero(y == code)
        ends[:, sample.y == code] = members[np.array(distinct_pairs(len(members), count, rng))]
    start, end = X[ends]
    step = rng.random((len(start), 1))
    points = start + step * (end - start)
    has_no_middle = np.isnan(points) | np.isin(np.arange(X.shape[1]), categorical)
    points = np.where(has_no_middle, np.where(step < 0.5, start, end), points)
    closest, _ = nearest(space, 1, space.place(points))
    return (y[closest[:, 0]] != sample.y).astype(float)
