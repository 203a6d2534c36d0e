"""A target, as far as splitting rows is concerned."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.tables import Table, class_target, infer_task, number_target
from counterpoise.types import Codes, Floats, Indices, Label, Mask, Task

# A smaller class is too little to judge a table by, if there are others.
LEAST_INFORMATIVE_ROWS = 30


@dataclass(frozen=True)
class EncodedTarget:
    """The target of the table's `rows` that have one.

    Attributes
    ----------
    y : class codes, or values.
    strata : sets of rows that folds keep even. For classes these are the classes.
    positive : the code of the class of interest, or None for values.
    """

    rows: Indices
    y: NDArray[Any]
    strata: Codes
    positive: int | None

    @property
    def has_classes(self) -> bool:
        return self.positive is not None

    @cached_property
    def is_rare(self) -> Mask:
        sizes = np.bincount(self.strata)
        if (
            self.positive is not None
            and LEAST_INFORMATIVE_ROWS <= sizes[self.positive] < sizes.max()
        ):
            return self.y == self.positive
        return self.strata != sizes.argmax()

    def signal(self, rows: Indices) -> Floats:
        """One number a row that related rows would agree in: rare or not, or the value's rank."""
        if self.has_classes:
            return self.is_rare[rows].astype(np.float64)
        return pl.Series(self.y[rows]).rank().to_numpy()


def encode_target(
    table: Table, target: str, positive: Label | None = None, task: Task | None = None
) -> tuple[EncodedTarget, list[Label]]:
    """A column's labels and its classes. Values are all of one stratum."""
    if (task or infer_task(table, target)[0]) == "classification":
        found = class_target(table, target, positive)
        return EncodedTarget(found.rows, found.y, found.y, found.positive), found.classes
    values = number_target(table, target)
    return EncodedTarget(values.rows, values.y, np.zeros(len(values.y), dtype=np.intp), None), []
