"""Tell the size of a `loan` from the number that names one."""

import numpy as np

from counterpoise.types import Floats
from counterpoise.validation.cells import Cells, ranks_of
from counterpoise.validation.names import may_name_amount
from counterpoise.validation.subjects import RepeatedColumn
from counterpoise.validation.target import EncodedTarget

# In standard errors.
CORRELATED = 4.0
# With fewer rows a value, they may agree in the target or another column by chance.
LEAST_ROWS_A_VALUE = 2


def find_amounts(cells: Cells, labels: EncodedTarget, repeated: list[RepeatedColumn]) -> list[str]:
    """The columns of numbers that are named like a thing, and measure something."""
    by_name = {each.name: each for each in repeated}
    return [
        name
        for name in cells.columns
        if may_name_amount(name)
        and cells.is_number(name)
        and _is_amount(
            cells.screened.values(name), labels.signal(cells.screened_rows), by_name.get(name)
        )
    ]


def _is_amount(values: Floats, signal: Floats, column: RepeatedColumn | None) -> bool:
    is_known = ~np.isnan(values)
    distinct, sizes = np.unique(values[is_known], return_counts=True)
    if len(distinct) < 3 or (column and (column.has_own_effects or column.own_time_column)):
        return False
    if sizes.mean() < LEAST_ROWS_A_VALUE:
        # Ids are counted out, and leave few numbers unused.
        return bool(np.ptp(distinct) >= 2 * len(distinct))
    if column and (column.has_fixed_label or column.is_alike):
        return False
    # Amounts are rounded, or crowd in some ranges, or their size bears on the target.
    steps = np.diff(distinct)
    density = sizes[:-1] / steps
    return (
        bool(column and column.is_rounded and np.ptp(steps))
        or _are_correlated(density[1:], density[:-1])
        or _are_correlated(values[is_known], signal[is_known])
    )


def _are_correlated(first: Floats, second: Floats) -> bool:
    first, second = (ranks - ranks.mean() for ranks in map(ranks_of, (first, second)))
    return bool(abs(first @ second) > CORRELATED * first.std() * second.std() * np.sqrt(len(first)))
