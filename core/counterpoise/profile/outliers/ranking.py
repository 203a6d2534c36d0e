"""Chooses the rows to score, ranks them, and explains the first."""

from typing import Any

import numpy as np

from counterpoise.learners.limits import fewer_neighbors
from counterpoise.neighbors import Index, Space, contested
from counterpoise.notices import Notice
from counterpoise.profile.measures.example_types import N_NEIGHBORS, hvdm_space
from counterpoise.profile.outliers.extremes import find_extremes
from counterpoise.profile.outliers.reasons import find_reasons
from counterpoise.profile.outliers.scores import (
    OutlierScores,
    distance_scores,
    forest_scores,
    knn_scores,
)
from counterpoise.profile.results import OutlierCondition, OutlierRow, Outliers
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.numeric_view import NumericView
from counterpoise.profile.rows.sample import ClassSample, equal_quotas
from counterpoise.profile.rows.shown import id_column, shown_rows
from counterpoise.profile.specs import OutlierSpec
from counterpoise.profile.threads import without_library_threads
from counterpoise.tables import as_table
from counterpoise.types import Codes, Indices, Label, Progress, no_progress
from counterpoise.validation.roles import with_left_out
from counterpoise.wording import percent, quoted

MAX_SCORED_ROWS = {"ecodb": 20_000, "codb": 20_000, "forest": 5_000}
MAX_SCREENED_ROWS = 200_000
ROWS_IN_SIGHT = 2_000
TOP_OF_CLASS = 3


@without_library_threads
def find_outliers(table: Any, spec: OutlierSpec, progress: Progress = no_progress) -> Outliers:
    """Rank rows by how unusual they are, and say what sets each apart.

    Parameters
    ----------
    table : path, Polars or pandas frame, dict of columns, list of dicts or Table
    spec : OutlierSpec
        With a `target`, a row is compared with its own class, and otherwise with the whole table.
    progress : callable, optional
        Hears how far the work has come.

    Examples
    --------
    >>> from counterpoise.profile import OutlierSpec, find_outliers
    >>> table = {"amount": [20.5, 31.0, 9500.0, 18.0, 25.5, 22.0]}
    >>> find_outliers(table, OutlierSpec()).rows[0].cells
    {'amount': 9500.0}
    """
    progress(0.0, "Reading the columns")
    table = as_table(table)
    if spec.by_class:
        data = LabelledRows.read(table, spec.by_class)
    else:
        data = LabelledRows.as_one_class(table, spec.ignore, spec.seed)
    rng, y = np.random.default_rng(spec.seed), data.y
    warnings = [*with_left_out(data.warnings, table.sample.warnings if table.sample else [])]
    method = spec.method if spec.by_class else "knn"
    is_rising = method in ("forest", "knn")

    progress(0.1, "Scoring the rows")
    extremes = find_extremes(data)
    leaders = np.array([*extremes], dtype=np.intp)
    if spec.by_class:
        rows, scores = _score_by_class(data, spec, leaders, rng, warnings)
    else:
        rows = np.arange(len(y))
        scores = knn_scores(Space.fit(data.X, data.categorical), spec.k, rng)
    if method != "forest" and spec.k >= len(y):
        warnings.append(fewer_neighbors(len(y) - 1, spec.k))
    keys = -scores.values if is_rising else scores.values.copy()
    keys[np.searchsorted(rows, leaders)] = keys.min() - np.arange(len(leaders), 0, -1)
    order = np.argsort(keys, kind="stable")

    progress(0.8, "Explaining the most unusual rows")
    in_class, outliers = _count_up(y[rows[order]]), []
    is_listed = np.arange(len(rows)) < spec.top
    ranks = np.flatnonzero(is_listed | (in_class <= TOP_OF_CLASS) if spec.by_class else is_listed)
    shown = shown_rows(table, data.target.rows[rows[order[ranks]]])
    for rank, as_shown in zip(ranks, shown, strict=True):
        at = order[rank]
        label = data.label_of(rows[at]) if spec.by_class else None
        resembles = data.commonest_label(scores.closest[at]) if spec.by_class else None
        reasons, extreme = find_reasons(data, rows[at], rng), extremes.get(rows[at])
        sentence = _sentence(label, resembles, reasons)
        outliers.append(
            OutlierRow(
                **dict(as_shown),
                label=label,
                score=scores.values[at],
                rank=rank + 1,
                rank_in_class=in_class[rank] if spec.by_class else None,
                resembles=resembles,
                extreme_column=extreme.column if extreme else None,
                conditions=reasons,
                explanation=f"{extreme.sentence} {sentence}" if extreme else sentence,
            )
        )
    return Outliers(
        target=spec.target,
        method=method,
        most_outlying="highest" if is_rising else "lowest",
        n_rows=table.count(data.target.rows),
        n_scored=len(rows),
        id_column=id_column(table),
        rows=outliers,
        warnings=warnings,
    )


def _score_by_class(
    data: LabelledRows,
    spec: OutlierSpec,
    required: Indices,
    rng: np.random.Generator,
    warnings: list[str],
) -> tuple[Indices, OutlierScores]:
    """The rows that were scored, in order and with the `required` among them, and their scores."""
    y = data.y
    if spec.metric == "hvdm":
        space = hvdm_space(data.X, y, data.categorical)
    else:
        space = Space.fit(data.X, data.categorical, metric=spec.metric)
    rows = _rows_to_score(space, y, spec, required, rng, warnings)
    if spec.method == "forest":
        view = NumericView.fit(data.X, y, data.categorical).transform(data.X[rows])
        return rows, forest_scores(view, y, rows, spec)
    return rows, distance_scores(space, y, rows, spec, rng)


def _rows_to_score(
    space: Space,
    y: Codes,
    spec: OutlierSpec,
    required: Indices,
    rng: np.random.Generator,
    warnings: list[str],
) -> Indices:
    """Every row; or of a large table, those among other classes and a sample to compare with."""
    limit = MAX_SCORED_ROWS[spec.method]
    if len(y) <= limit:
        return np.arange(len(y))
    screened = ClassSample.draw(y, MAX_SCREENED_ROWS, rng).rows
    strays = contested(space, y, screened, spec.k, n_other_class=spec.k // 2 + 1)
    if len(strays) > limit:
        strays = _most_surrounded(space, y, rng.permutation(strays), limit)
    rows = np.unique(np.r_[required, strays, ClassSample.draw(y, limit // 2, rng).rows])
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


def _sentence(label: Label | None, resembles: Label | None, reasons: list[OutlierCondition]) -> str:
    opening, peers = "", "the table"
    if label is not None:
        but = f", but the rows most like it are {quoted(resembles)}" if resembles != label else ""
        opening, peers = f"Labelled {quoted(label)}{but}. ", "its class"
    if not reasons:
        return f"{opening}No column sets it apart from {peers}."
    facts = "; ".join(
        f"{reason.text} ({percent(reason.class_share) if reason.class_share else 'none'})"
        for reason in reasons
    )
    return f"{opening}What sets it apart, and how much of {peers} shares that: {facts}."
