"""The mistakes of real uploads that make a model look better or worse than it is."""

from collections.abc import Collection

import numpy as np
import polars as pl

from counterpoise.profile.sample import ClassSample, at_most
from counterpoise.profile.wording import counted, percent, some_rows
from counterpoise.tables import ClassTarget, Table, class_target, infer_task, number_target
from counterpoise.tables.table import listed, quoted
from counterpoise.types import Floats, Indices, Label, Task

SCREENED_ROWS = 2_000
# Fewer rows than this can line up by chance.
MIN_ROWS = 10
MIN_CLASS_AGREEMENT = 0.9
MIN_NUMBER_AGREEMENT = 0.99
SCREENING_MARGIN = 0.1
MANY_VALUES = 50
TRUSTED_ROWS = 50
MIN_COPIED_SHARE = 0.2
MIN_COARSE_SHARE = 0.25
MAX_COPIES = 5
CHANCE_SHARE = 0.002


def find_traps(
    table: Table,
    target: str,
    ignore: Collection[str] = (),
    positive: Label | None = None,
    task: Task | None = None,
) -> list[str]:
    """Warnings of give-away columns, identifiers, duplicate rows and too few rare rows.

    `ignore` names every column that is not learnt from, such as groups and weights.
    """
    rng = np.random.default_rng(0)
    columns = [column for column in table.columns if column.name not in (target, *ignore)]
    features = pl.DataFrame([table.frame[column.name] for column in columns if column.type != "id"])
    identifiers = _identifiers(
        [column.name for column in columns if column.type == "id"],
        features,
        [column.name for column in columns if column.type == "category"],
    )
    if (task or infer_task(table, target)[0]) == "regression":
        numbers = number_target(table, target)
        ranks = pl.Series(numbers.y).rank().to_numpy()[:, None]
        screened = at_most(np.arange(len(ranks)), SCREENED_ROWS, rng)
        features = _rows_of(features, numbers.rows)
        return _give_aways(features, target, ranks, screened, MIN_NUMBER_AGREEMENT) + identifiers
    classes = class_target(table, target, positive)
    features = _rows_of(features, classes.rows)
    smaller = np.argsort(classes.counts, kind="stable")[:-1]
    # The largest of the other classes stand for them all in a target of very many.
    judged = smaller[classes.counts[smaller] >= MIN_ROWS][-20:]
    screened = ClassSample.draw(classes.y, SCREENED_ROWS, rng).rows
    marks = classes.y[:, None] == judged
    return [
        *_give_aways(features, target, marks, screened, MIN_CLASS_AGREEMENT),
        *identifiers,
        *_duplicates(features, classes),
        *_few_rows(classes),
    ]


def _rows_of(frame: pl.DataFrame, rows: Indices) -> pl.DataFrame:
    return frame if len(rows) == len(frame) or not frame.width else frame[rows]


def _give_aways(
    features: pl.DataFrame, target: str, marks: np.ndarray, screened: Indices, least: float
) -> list[str]:
    """`marks` has a column for each thing to predict: a class's membership, or a number's rank."""
    if not marks.shape[1] or len(marks) < 2 * MIN_ROWS:
        return []
    rng, found = np.random.default_rng(0), []
    # Rows of equal value must meet in no order, or a table sorted by class would raise alarms.
    screened, everyone = rng.permutation(screened), rng.permutation(len(marks))
    for cells in features:
        if _agreement(cells, marks, screened) < least - SCREENING_MARGIN:
            continue
        if _agreement(cells, marks, everyone) < least:
            continue
        advice = "If it is filled in only once the outcome is known, leave it out with `ignore`"
        if not cells.dtype.is_float() and MANY_VALUES < cells.n_unique() < len(cells) / 2:
            advice += "; if it names a customer, device or the like, pass it as `group`"
        found.append(
            f"Column {cells.name!r} gives {target!r} away: alone it predicts it almost perfectly. "
            f"{advice}. Otherwise scores may be far better here than in use."
        )
    return found


def _agreement(cells: pl.Series, marks: np.ndarray, rows: Indices) -> float:
    """1 if neighbours in the order of `cells` have the same marks, and 0 by chance.

    This is one less half of von Neumann's ratio, and needs no model of the column.
    """
    by_value = pl.DataFrame({"cell": cells.gather(rows), "row": rows})
    ordered = marks[by_value.sort("cell", maintain_order=True)["row"].to_numpy()]
    agreements = []
    for column in ordered.T:
        values: Floats = column.astype(float)
        spread = 2 * values.var()
        agreements.append(1 - np.mean(np.diff(values) ** 2) / spread if spread else 0.0)
    return float(np.mean(agreements))


def _identifiers(known: list[str], features: pl.DataFrame, categories: list[str]) -> list[str]:
    found = []
    if known:
        found.append(
            f"Identifiers say nothing about new rows, so these are left out: {listed(known)}."
        )
    for name in categories:
        cells = features[name].drop_nulls()
        if (n_values := cells.n_unique()) > max(MANY_VALUES, len(cells) / 2):
            found.append(
                f"Column {name!r} looks like an identifier, with {n_values:,} different values in "
                f"{len(cells):,} rows. Leave it out with `ignore`, or pass it as `group`."
            )
    return found


def _duplicates(features: pl.DataFrame, classes: ClassTarget) -> list[str]:
    if not features.width:
        return []
    twins = pl.DataFrame({"key": features.hash_rows(), "y": classes.y})
    twins = twins.with_row_index().filter(pl.col("key").is_duplicated())
    if twins.is_empty():
        return []
    is_conflict = pl.col("y").n_unique().over("key") > 1
    conflicts = twins.filter(is_conflict)
    is_positive, n_positive = pl.col("y") == classes.positive, classes.counts[classes.positive]
    label = quoted(classes.classes[classes.positive])
    in_conflict = conflicts.filter(is_positive).height / n_positive
    if _rows_repeat_by_chance(features):
        if in_conflict < MIN_COARSE_SHARE:
            return []
        return [
            f"The columns are too coarse to tell the classes apart: {percent(in_conflict)} of the "
            f"{label} rows equal a row of another class in every column. Only more columns help."
        ]
    found = []
    if conflicts.height:
        first = conflicts.filter(pl.col("key") == pl.col("key").first()).unique("y", keep="first")
        commonest = conflicts.group_by("key", "y").len().group_by("key").max()["len"]
        n_wrong = conflicts.height - commonest.sum()
        example = some_rows(np.sort(classes.rows[first["index"].to_numpy()]) + 1)
        found.append(
            f"{conflicts.height:,} rows are duplicates with conflicting labels: they are equal in "
            f"every column but the target, as are {example}. Any model gets at least {n_wrong:,} "
            "of them wrong. Correct the labels, or add the column that tells them apart."
        )
    copied = twins.filter(is_positive)["key"].is_duplicated().sum() / n_positive
    if copied >= MIN_COPIED_SHARE:
        found.append(
            f"{percent(copied)} of the {label} rows have an exact duplicate. If these are copies "
            "rather than separate cases, remove them: a model tested on a copy of a row that it "
            "learnt from scores too well."
        )
    return found


def _rows_repeat_by_chance(features: pl.DataFrame) -> bool:
    """Whether the columns hold so few values that unrelated rows would be equal."""
    rng = np.random.default_rng(0)
    distinct = features.filter(features.hash_rows().is_first_distinct())
    if len(distinct) < len(features) / MAX_COPIES:
        return True
    shuffled = pl.DataFrame([cells.gather(rng.permutation(len(cells))) for cells in distinct])
    return bool(shuffled.hash_rows().is_duplicated().sum() > CHANCE_SHARE * len(distinct))


def _few_rows(classes: ClassTarget) -> list[str]:
    found = []
    n_positive = classes.counts[classes.positive]
    if n_positive < TRUSTED_ROWS:
        # Half the width of Wilson's 95% interval for a share of one half.
        margin = 98 / np.sqrt(n_positive + 1.96**2)
        found.append(
            f"Class {quoted(classes.classes[classes.positive])} has only "
            f"{counted(n_positive, 'row')}, too few to trust a metric: its recall could be off by "
            f"{margin:.0f} points either way. More such rows would help more than any method."
        )
    tiny = [
        str(label)
        for code, label in enumerate(classes.classes)
        if classes.counts[code] < MIN_ROWS and code != classes.positive
    ]
    if tiny:
        found.append(
            f"Other classes have fewer than {MIN_ROWS} rows, too few to learn or to score: "
            f"{listed(tiny)}. Add rows, or merge them with similar classes."
        )
    return found
