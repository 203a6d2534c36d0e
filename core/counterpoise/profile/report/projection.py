"""Two axes on which to draw a table: one that parts the classes, one that spreads the rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.profile.results import BeforeAfter, Point, Projection
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.numeric_view import REACH, Numbers, NumericView, discriminant
from counterpoise.profile.rows.sample import ClassSample, equal_quotas
from counterpoise.profile.threads import without_library_threads
from counterpoise.tables import Codebook, Table, class_target
from counterpoise.types import Floats, Indices, Label
from counterpoise.validation.specs import TargetSpec

MAX_POINTS = 1_500
MAX_FIT_ROWS = 4_000
N_NAMED_COLUMNS = 3


@dataclass(frozen=True)
class Axes:
    """`directions` has shape (n_outputs of `view`, 2)."""

    data: LabelledRows
    view: NumericView
    directions: Floats

    @classmethod
    def fit(cls, data: LabelledRows, view: NumericView, rng: np.random.Generator) -> Self:
        sample = ClassSample.draw(data.y, MAX_FIT_ROWS, rng)
        points = _outliers_clipped(view, data.X[sample.rows])
        is_positive = sample.y == data.target.positive
        across = discriminant(points[is_positive], points[~is_positive])
        centred = points - points.mean(axis=0)
        along = centred @ across
        # The second axis is the main direction of what the first does not explain.
        slopes = centred.T @ along / max(along @ along, 1e-12)
        up = _main_direction(centred - np.outer(along, slopes), rng)
        directions = np.column_stack([across, up - across * (slopes @ up)])
        spreads = (centred @ directions).std(axis=0)
        return cls(data, view, directions / np.where(spreads > 1e-6, spreads, np.inf))

    def draw(self, X: Floats, rows: Indices, labels: list[Label]) -> Projection:
        places = (_outliers_clipped(self.view, X) @ self.directions).round(3).tolist()
        points = [
            Point(row=row, x=x, y=y, label=label)
            for row, (x, y), label in zip(rows.tolist(), places, labels, strict=True)
        ]
        return Projection(x_columns=self._columns(0), y_columns=self._columns(1), points=points)

    def draw_own(self, rows: Indices) -> Projection:
        """Rows of the table that the axes were fitted on."""
        labels = [self.data.label_of(row) for row in rows]
        return self.draw(self.data.X[rows], self.data.row_numbers[rows], labels)

    def _columns(self, axis: int) -> list[str]:
        weights = np.bincount(self.view.sources, self.directions[:, axis] ** 2)
        heaviest = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return list(dict.fromkeys(map(self.data.column_behind, heaviest)))[:N_NAMED_COLUMNS]


@without_library_threads
def project_resampling(
    before: Table, after: Table, target: str, seed: int = 0, ignore: Sequence[str] = ()
) -> BeforeAfter:
    """Draw a table with classes and its resampled form on the axes of the first.

    Both pictures hold the same original rows, but for those that the resampler dropped. New rows
    are thinned at the rate of their class, so that its growth shows.

    Parameters
    ----------
    before : Table
    after : Table
        The `table` that `resample_table` made from `before`.
    target : str
    seed : int
        Fixes which rows are drawn.
    ignore : sequence of str
        Columns that play no part in the axes.

    Returns
    -------
    BeforeAfter
        The `points` of each picture, with their `x`, `y` and class.
    """
    rng = np.random.default_rng(seed)
    data = LabelledRows.read(before, TargetSpec(target=target, seed=seed, ignore=list(ignore)))
    axes = Axes.fit(data, NumericView.fit(data.X, data.y, data.categorical), rng)
    later, classes = class_target(after, target), data.target.classes
    y = np.array([Codebook(classes).code(label) for label in later.classes])[later.y]
    counts = np.bincount(y, minlength=len(classes))
    most = np.maximum(data.target.counts, counts)
    rates = equal_quotas(most, MAX_POINTS) / most
    first = ClassSample.with_quotas(data.y, np.ceil(rates * data.target.counts).astype(int), rng)
    is_new = (after.frame["_origin"] != "original").to_numpy()[later.rows]
    parents = after.frame["_parent"].to_numpy()[later.rows]
    is_drawn = ~is_new & np.isin(parents, data.row_numbers[first.rows])
    quotas = np.ceil(rates * np.bincount(y[is_new], minlength=len(classes))).astype(int)
    is_drawn[np.flatnonzero(is_new)[ClassSample.with_quotas(y[is_new], quotas, rng).rows]] = True
    rows = later.rows[is_drawn]
    frame = after.frame[rows]
    X = data.measured(data.encoder.transform(frame))
    resampled = axes.draw(X, rows + 1, [classes[code] for code in y[is_drawn]])
    for point, origin in zip(resampled.points, frame["_origin"], strict=True):
        point.origin = origin
    return BeforeAfter(before=axes.draw_own(first.rows), after=resampled)


def _outliers_clipped(view: NumericView, X: Floats) -> Numbers:
    return np.clip(view.transform(X), -REACH, REACH)


def _main_direction(points: Floats, rng: np.random.Generator) -> Floats:
    """The first principal component by power iteration, which is close enough for a picture."""
    direction: Floats = rng.standard_normal((points.shape[1],))
    for _ in range(20):
        direction = points.T @ (points @ direction)
        direction /= max(float(np.linalg.norm(direction)), 1e-12)
    return direction
