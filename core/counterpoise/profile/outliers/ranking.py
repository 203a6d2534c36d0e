"""Chooses the rows to score, ranks them, and explains the first."""

import numpy as np

from counterpoise.learners.limits import fewer_neighbors
from counterpoise.neighbors import Index, Space, contested
from counterpoise.notices import Notice
from counterpoise.profile.measures.example_types import N_NEIGHBORS, hvdm_space
from counterpoise.profile.outliers.reasons import find_reasons
from counterpoise.profile.outliers.scores import distance_scores, forest_scores
from counterpoise.profile.results import OutlierRow, Outliers, Reason
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.numeric_view import NumericView
from counterpoise.profile.rows.sample import ClassSample, equal_quotas
from counterpoise.profile.specs import OutlierSpec
from counterpoise.profile.threads import without_library_threads
from counterpoise.tables import Table
from counterpoise.tables.table import quoted
from counterpoise.types import Codes, Indices, Label, Progress, no_progress
from counterpoise.wording import percent

MAX_SCORED_ROWS = {"ecodb": 20_000, "codb": 20_000, "forest": 5_000}
MAX_SCREENED_ROWS = 200_000
ROWS_IN_SIGHT = 2_000
TOP_OF_CLASS = 3


@without_library_threads
def find_outliers(table: Table, spec: OutlierSpec, progress: Progress = no_progress) -> Outliers:
    """Rank rows by how unusual they are for their own class, and say what sets each apart."""
    progress(0.0, "Reading the columns")
    data = LabelledRows.read(table, spec)
    rng, y, warnings = np.random.default_rng(spec.seed), data.y, [*data.warnings]
    if spec.metric == "hvdm":
        space = hvdm_space(data.X, y, data.categorical)
    else:
        space = Space.fit(data.X, data.categorical, metric=spec.metric)

    progress(0.1, "Scoring the rows")
    rows = _rows_to_score(space, y, spec, rng, warnings)
    if spec.method == "forest":
        view = NumericView.fit(data.X, y, data.categorical).transform(data.X[rows])
        scores = forest_scores(view, y, rows, spec)
    else:
        scores = distance_scores(space, y, rows, spec, rng)
        if spec.k >= len(y):
            warnings.append(fewer_neighbors(len(y) - 1, spec.k))
    order = np.argsort(-scores.values if spec.method == "forest" else scores.values, kind="stable")

    progress(0.8, "Explaining the most unusual rows")
    in_class, outliers = _count_up(y[rows[order]]), []
    for rank in np.flatnonzero((np.arange(len(rows)) < spec.top) | (in_class <= TOP_OF_CLASS)):
        at = order[rank]
        label, resembles = data.label_of(rows[at]), data.commonest_label(scores.closest[at])
        reasons = find_reasons(data, rows[at], rng)
        outliers.append(
            OutlierRow(
                row=data.row_numbers[rows[at]],
                label=label,
                score=scores.values[at],
                rank=rank + 1,
                rank_in_class=in_class[rank],
                resembles=resembles,
                conditions=reasons,
                explanation=_sentence(label, resembles, reasons),
            )
        )
    return Outliers(
        target=spec.target,
        method=spec.method,
        most_outlying="highest" if spec.method == "forest" else "lowest",
        n_rows=len(y),
        n_scored=len(rows),
        rows=outliers,
        warnings=warnings,
    )


def _rows_to_score(
    space: Space, y: Codes, spec: OutlierSpec, rng: np.random.Generator, warnings: list[str]
) -> Indices:
    """Every row; or of a large table, those among other classes and a sample to compare with."""
    limit = MAX_SCORED_ROWS[spec.method]
    if len(y) <= limit:
        return np.arange(len(y))
    screened = ClassSample.draw(y, MAX_SCREENED_ROWS, rng).rows
    strays = contested(space, y, screened, spec.k, n_other_class=spec.k // 2 + 1)
    if len(strays) > limit:
        strays = _most_surrounded(space, y, rng.permutation(strays), limit)
    rows = np.union1d(strays, ClassSample.draw(y, limit // 2, rng).rows)
    sentence = (
        f"{len(rows):,} of {len(y):,} rows were scored: a sample by class that keeps the rare "
        f"rows, and those that lie among another class in a screening of {len(screened):,}."
    )
    warnings.append(Notice("outliers_sampled", sentence, n_rows=len(rows)))
    return rows


def _most_surrounded(space: Space, y: Codes, rows: Indices, size: int) -> Indices:
    """`size` of `rows`, shared among the classes: those with the fewest classmates in sight."""
    near, _ = Index(space, N_NEIGHBORS).search(rows, max_rows=ROWS_IN_SIGHT)
    rows = rows[np.argsort((y[near] == y[rows, None]).sum(axis=1), kind="stable")]
    return rows[_count_up(y[rows]) <= equal_quotas(np.bincount(y[rows]), size)[y[rows]]]


def _count_up(y: Codes) -> Indices:
    """1 for the first row of each class, 2 for the second, and so on."""
    places = np.empty_like(y)
    for code in np.unique(y):
        places[y == code] = np.arange(np.count_nonzero(y == code)) + 1
    return places


def _sentence(label: Label, resembles: Label, reasons: list[Reason]) -> str:
    opening = f"Labelled {quoted(label)}"
    if resembles != label:
        opening += f", but the rows most like it are {quoted(resembles)}"
    if not reasons:
        return f"{opening}. No column sets it apart from its class."
    facts = [
        f"{reason.text} ({percent(reason.class_share) if reason.class_share else 'none'})"
        for reason in reasons
    ]
    return (
        f"{opening}. What sets it apart, and how much of its class shares that: {'; '.join(facts)}."
    )
