"""L1 to L3: how well a linear support vector machine fits."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.profile.rows.sample import at_most
from counterpoise.threads import in_threads
from counterpoise.types import Floats, Indices

MIN_FIT_ROWS_A_SIDE, MAX_FIT_ROWS_A_SIDE = 2_500, 10_000
MAX_FIT_CELLS_A_SIDE = 2_000_000
MAX_ITERATIONS = 100


@dataclass(frozen=True)
class Margins:
    """Signed decision values of some rows, and of points between them; negative is an error."""

    rows: Floats
    interpolated: Floats

    def __add__(self, other: "Margins") -> "Margins":
        return Margins(
            np.concatenate([self.rows, other.rows]),
            np.concatenate([self.interpolated, other.interpolated]),
        )

    def measures(self) -> dict[str, float]:
        error_distance = float(np.maximum(-self.rows, 0).mean())
        return {
            "L1": error_distance / (1 + error_distance),
            "L2": float(np.mean(self.rows < 0)),
            "L3": float(np.mean(self.interpolated < 0)),
        }


def fit_lines(
    view: Numbers, sides: list[tuple[Indices, Indices]], rng: np.random.Generator
) -> list[tuple[Margins, Margins]]:
    """For each pair of sets of rows, the margins of both under the machine that parts them."""
    affordable = MAX_FIT_CELLS_A_SIDE // (view.shape[1] * len(sides))
    limit = min(MAX_FIT_ROWS_A_SIDE, max(MIN_FIT_ROWS_A_SIDE, affordable))
    streams = rng.spawn(len(sides))
    with warnings.catch_warnings():
        # Only separable classes converge this slowly, and their errors are already zero.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return in_threads(lambda at: _fit_line(view, *sides[at], limit, streams[at]), len(sides))


def _fit_line(
    view: Numbers, first: Indices, second: Indices, limit: int, rng: np.random.Generator
) -> tuple[Margins, Margins]:
    """Fit on a weighted sample of each side, then judge every row of both."""
    drawn = [at_most(side, limit, rng) for side in (first, second)]
    sizes = [len(rows) for rows in drawn]
    weights = np.repeat([len(first) / sizes[0], len(second) / sizes[1]], sizes)
    machine = LinearSVC(dual=False, max_iter=MAX_ITERATIONS)
    machine.fit(view[np.concatenate(drawn)], np.repeat([1, 0], sizes), sample_weight=weights)
    decisions = view @ machine.coef_[0].astype(np.float32) + machine.intercept_[0]
    return _interpolate(decisions[first], rng), _interpolate(-decisions[second], rng)


def _interpolate(margins: Floats, rng: np.random.Generator) -> Margins:
    # The decision is linear, so a point between two rows has a value between theirs.
    start, end = distinct_pairs(len(margins), len(margins), rng)
    return Margins(
        margins, margins[start] + rng.random(len(start)) * (margins[end] - margins[start])
    )


def distinct_pairs(n_rows: int, n_pairs: int, rng: np.random.Generator) -> tuple[Indices, Indices]:
    """Random pairs of different positions; a lone row is paired with itself."""
    start = rng.integers(n_rows, size=n_pairs)
    return start, (start + rng.integers(1, max(n_rows, 2), size=n_pairs)) % n_rows
