"""One round of labelling: from a table and the answers so far to the next rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from counterpoise.labelling import strategies
from counterpoise.labelling.given import labelled_so_far, labels_in
from counterpoise.labelling.results import RowsToLabel, RowToLabel, Why
from counterpoise.labelling.specs import NEW_TARGET, LabellingSpec
from counterpoise.notices import Notice
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.sample import ClassSample, at_most
from counterpoise.profile.rows.shown import id_column, shown_rows
from counterpoise.profile.threads import without_library_threads
from counterpoise.tables import ClassTarget, Table, as_table
from counterpoise.types import Codes, Indices, Progress, no_progress

MAX_LEARNT_ROWS = 5_000
# A round considers at most so many unlabelled rows: fewer with text, or many columns or classes.
MAX_CANDIDATES, MAX_TEXT_CANDIDATES, MAX_CANDIDATE_CELLS = 200_000, 20_000, 5_000_000
# One class with fewer labels is taken for the rare one. With more it may well be the common one,
# and if it is not, the first random row brings the other.
FEW_LABELS = 20


def rows_to_label(
    data: Any, target: str = NEW_TARGET, *, labels: Any = (), **settings: Any
) -> RowsToLabel:
    """The unlabelled rows that are most worth labelling next.

    Parameters
    ----------
    data : path, frame, dict of columns or Table
    target : str
        The column of classes, empty where a row has no label. Leave it out if there is none yet.
    labels : dict, sheet or list of them
        The answers from earlier rounds: labels by row number, or `to_frame()` filled in.
    **settings
        `top`, `random_share`, `ignore` and `seed`, as in `LabellingSpec`.

    Returns
    -------
    RowsToLabel

    Examples
    --------
    >>> from counterpoise import rows_to_label
    >>> payments = {"amount": [10.5, 12.0, 11.5, 48.0, 95.0, 99.5]}
    >>> found = rows_to_label(payments, labels={1: "fine", 2: "fine", 6: "fraud"}, top=1)
    >>> found.rows[0].why, found.to_frame().columns
    ('uncertain', ['_row', 'label', 'amount'])
    """
    table = as_table(data)
    given = labels_in(labels, target, id_column(table))
    return choose_rows(table, LabellingSpec(target=target, labels=given, **settings))


@without_library_threads
def choose_rows(table: Table, spec: LabellingSpec, progress: Progress = no_progress) -> RowsToLabel:
    """`rows_to_label`, for a typed table and a checked request."""
    progress(0.0, "Reading the labels")
    table, known = labelled_so_far(table, spec)
    is_open = np.ones(table.n_rows, dtype=bool)
    is_open[known.rows] = False
    is_open[[one.row - 1 for one in spec.labels]] = False
    open_rows, warnings = np.flatnonzero(is_open), [*known.warnings]
    # Each round sees another sample of a large table.
    rng = np.random.default_rng([spec.seed, len(open_rows)])

    progress(0.2, "Choosing the rows")
    size = min(spec.top, len(open_rows))
    n_random = max(round(spec.random_share * size), size // 2 if len(known.classes) < 2 else 0)
    chosen: dict[int, Why] = {}
    if size == len(open_rows):
        n_random = size
    if n_random < size:
        chosen = _telling_rows(table, spec, known, open_rows, size - n_random, rng, warnings)
        is_open[[*chosen]] = False
    drawn = rng.choice(np.flatnonzero(is_open), n_random, replace=False)
    chosen |= dict.fromkeys(drawn.tolist(), "random")
    shown = shown_rows(table, np.array([*chosen], dtype=np.intp))
    return RowsToLabel(
        target=spec.target,
        classes=known.classes,
        counts=known.counts.tolist(),
        n_unlabelled=table.n_rows - len(known.rows),
        id_column=id_column(table),
        rows=[RowToLabel(**dict(row), why=chosen[row.row - 1]) for row in shown],
        warnings=warnings,
    )


def _telling_rows(
    table: Table,
    spec: LabellingSpec,
    known: ClassTarget,
    open_rows: Indices,
    size: int,
    rng: np.random.Generator,
    warnings: list[str],
) -> dict[int, Why]:
    learnt = np.arange(len(known.y))
    if len(learnt) > MAX_LEARNT_ROWS:
        learnt = ClassSample.draw(known.y, MAX_LEARNT_ROWS, rng).rows
    candidates = at_most(open_rows, _most_candidates(table, spec, len(known.classes)), rng)
    if len(candidates) < len(open_rows):
        sentence = (
            f"The rows were chosen from a random {len(candidates):,} of the {len(open_rows):,} "
            "unlabelled ones. The next round draws others."
        )
        warnings.append(Notice("candidates_sampled", sentence, n_rows=len(candidates)))
    rows = np.r_[known.rows[learnt], candidates]
    data = LabelledRows.as_one_class(
        Table(table.frame[rows], table.columns), [spec.target, *spec.ignore], spec.seed
    )
    warnings += data.encoder.warnings
    return {int(rows[at]): why for at, why in _batch(data, known.y[learnt], size, rng)}


def _batch(
    data: LabelledRows, y: Codes, size: int, rng: np.random.Generator
) -> Iterator[tuple[int, Why]]:
    """Positions in `data`, whose first rows `y` labels."""
    why: Why
    if y.any():
        why, worth = "uncertain", strategies.uncertainty(data, y, int(rng.integers(2**31)))
    elif 0 < len(y) < FEW_LABELS:
        why, worth = "similar", strategies.similarity(data, len(y), rng)
    else:
        why, worth = "unusual", strategies.unusualness(data, len(y), rng)
    batch = strategies.diverse_batch(data, np.arange(len(y), len(data.X)), worth, size)
    return ((at, why) for at in batch)


def _most_candidates(table: Table, spec: LabellingSpec, n_classes: int) -> int:
    has_text = any(c.holds == "text" and c.name not in spec.ignore for c in table.columns)
    by_width = MAX_CANDIDATE_CELLS // max(len(table.columns), n_classes)
    most = min(MAX_TEXT_CANDIDATES if has_text else MAX_CANDIDATES, by_width)
    return max(most, strategies.SHORTLIST * spec.top)
