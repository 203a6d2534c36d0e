"""All that a table's cells and names say of its structure, before any model is fitted."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.tables import KNOWN_CASE, Table
from counterpoise.validation.amounts import find_amounts
from counterpoise.validation.cells import Cells
from counterpoise.validation.duplicates import Duplicates, find_duplicates
from counterpoise.validation.names import names_time
from counterpoise.validation.specs import StructureSpec
from counterpoise.validation.subjects import RepeatedColumn, find_repeated
from counterpoise.validation.target import EncodedTarget, encode_target
from counterpoise.validation.time_columns import TimeColumn, find_time_columns, is_sorted_column

# With so many moments that every subject shares, a panel's steps are one calendar.
MIN_SHARED_MOMENTS = 20
FEW_COPIES = 0.01


@dataclass(frozen=True)
class Survey:
    """Ignored columns and identifiers count too: to be no feature makes no row independent.

    Attributes
    ----------
    features : the columns that the request lets a model learn from.
    time_columns : the columns that could be the time of the whole table, the likeliest first.
    counters : the columns that number the rows.
    amounts : the columns that are named like a thing, such as `loan`, and hold its size.
    """

    cells: Cells
    features: list[str]
    time_columns: list[TimeColumn]
    counters: list[str]
    duplicates: Duplicates
    repeated: list[RepeatedColumn]
    amounts: list[str]

    @classmethod
    def of(cls, table: Table, spec: StructureSpec, labels: EncodedTarget) -> Self:
        cells = Cells.of(
            table, labels.rows, {spec.target, spec.weight, KNOWN_CASE, *table.provenance}
        )
        excluded = set(spec.not_features)
        features = [n for n, c in cells.columns.items() if n not in excluded and c.type != "id"]
        time_columns = find_time_columns(cells)
        counters = [each.columns[0] for each in time_columns if each.kind == "counter"]
        compared = [name for name in features if not _hides_duplicates(cells, name, counters)]
        duplicates = find_duplicates(cells, compared or features).unless_by_chance(labels)
        duplicates = duplicates.with_repeated_texts(cells, features, labels)
        originals = duplicates.originals
        if len(compared) < len(features) or len(features) < len(cells.columns):
            # A patient's visits may be equal in all but the patient's number and the day.
            originals = find_duplicates(
                cells, [n for n in cells.columns if n not in counters]
            ).originals
        repeated = find_repeated(cells, labels, originals)
        amounts = find_amounts(cells, labels, repeated)
        repeated = [each for each in repeated if each.name not in amounts]
        subjects = [each for each in repeated if each.is_surely_subject]
        for subject in subjects:
            time_columns = [kept for c in time_columns if (kept := _beside(c, subject, cells))]
        is_listed = any(each.is_contiguous and each.is_code for each in repeated)
        if counters and (
            is_listed
            or _was_sorted(cells.screened, labels.y[cells.screened_rows], counters)
            or duplicates.is_duplicated.mean() > FEW_COPIES
        ):
            # The rows were numbered after sorting, or after copies had been appended.
            time_columns = [each for each in time_columns if each.kind != "counter"]
        time_columns.sort(key=lambda each: not each.is_sure)
        return cls(cells, features, time_columns, counters, duplicates, repeated, amounts)

    @property
    def subjects(self) -> list[RepeatedColumn]:
        """The columns that name a subject on their looks alone."""
        return [each for each in self.repeated if each.is_surely_subject]


def _hides_duplicates(cells: Cells, name: str, counters: list[str]) -> bool:
    """A number or name of the row's own would make each copy look new."""
    if name in counters:
        return True
    if cells.columns[name].holds not in ("integer", "category"):
        return False
    return cells.screened.frame[name].n_unique() == len(cells.screened)


def _was_sorted(cells: Cells, y: NDArray[Any], counters: list[str]) -> bool:
    """Whether the file is in the order of its target, or of a column that is no time."""

    def is_in_order(name: str) -> bool:
        if cells.is_number(name):
            return is_sorted_column(cells.values(name))
        each = cells.frame[name]
        return 1 < each.n_unique() == len(each.rle()) < len(each) / 2

    names = (n for n in cells.columns if not (n in counters or cells.is_date(n) or names_time(n)))
    return is_sorted_column(y.astype(np.float64)) or any(map(is_in_order, names))


def _beside(time_column: TimeColumn, subject: RepeatedColumn, cells: Cells) -> TimeColumn | None:
    """What a column is to the whole table, given that the rows belong to these subjects."""
    name = time_column.columns[0]
    if time_column.kind == "counter" or name == subject.name:
        return None if subject.is_contiguous or name == subject.name else time_column
    if time_column.kind == "year" and _is_once_a_subject(cells.screened, subject.name, name):
        return replace(time_column, is_sure=True)
    if time_column.kind != "step" or time_column.is_sorted or name != subject.own_time_column:
        return time_column
    sizes = np.unique(cells.screened.values(name), return_counts=True)[1]
    is_shared = len(sizes) >= MIN_SHARED_MOMENTS and sizes.min() >= 0.8 * sizes.max()
    return time_column if is_shared else None


def _is_once_a_subject(cells: Cells, subject: str, year: str) -> bool:
    """Whether a subject's rows are of different years, which a year of birth or make is not."""
    n_subjects, n_pairs = cells.frame[subject].n_unique(), cells.frame[subject, year].n_unique()
    return n_pairs - n_subjects >= 0.5 * (len(cells) - n_subjects)


@dataclass(frozen=True)
class LogStructure:
    """What a table's rows are about, and when.

    Attributes
    ----------
    time : str or None
        The column of dates or numbers that orders the rows.
    entities : list of str
        The columns of many values that come back, the likeliest subject first.
    time_restarts_with : str or None
        The entity, if `time` begins again for each of its values.
    """

    time: str | None
    entities: list[str]
    time_restarts_with: str | None


def find_log(table: Table, target: str, ignore: Collection[str] = ()) -> LogStructure:
    """Find a table's time and entities from its cells and names. No model is fitted.

    Examples
    --------
    >>> from counterpoise.tables import as_table
    >>> rows = [{"engine": e, "cycle": c, "fails": c == 9} for e in range(20) for c in range(10)]
    >>> find_log(as_table(rows), "fails")
    LogStructure(time='cycle', entities=['engine'], time_restarts_with='engine')
    """
    spec = StructureSpec(target=target, ignore=list(ignore))
    survey = Survey.of(table, spec, encode_target(table, target)[0])
    entities = [r.name for r in survey.repeated if r.is_entity and r.name not in ignore]
    time_columns = [each for each in survey.time_columns if len(each.columns) == 1]
    own = next((each for each in survey.subjects if each.own_time_column), None)
    if own and not (time_columns and time_columns[0].is_sure):
        return LogStructure(own.own_time_column, entities, own.name)
    return LogStructure(time_columns[0].columns[0] if time_columns else None, entities, None)
