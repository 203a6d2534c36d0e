"""What a false alarm and a miss cost, for all rows alike or by each row's own amount."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.notices import Notice
from counterpoise.scoring.amounts import Amounts, number_reader
from counterpoise.scoring.storage.checks import require
from counterpoise.scoring.storage.record import Record
from counterpoise.tables import Column, Encoder
from counterpoise.types import Floats
from counterpoise.wording import figure

if TYPE_CHECKING:
    from counterpoise.scoring.policy import Policy

FALSE_POSITIVE, FALSE_NEGATIVE = range(2)


@dataclass(frozen=True, eq=False)
class Price(Record, kind="price"):
    """`plus`, and `times` the row's amount in `column`, the JSON of a `Column`. Never below 0.

    NaN counts as the `typical` amount. With `is_target`, the amount is the unknown true value.
    """

    plus: float
    times: float = 0.0
    column: dict[str, Any] | None = None
    typical: float | None = None
    is_target: bool = False

    def check(self) -> None:
        require(
            all(isinstance(number, float) for number in (self.plus, self.times))
            and isinstance(self.typical, float | None)
            and isinstance(self.is_target, bool)
            and (self.column is None or (self.source and not self.is_target)),
            "a part of a price is of the wrong kind",
        )

    @cached_property
    def source(self) -> Column | None:
        return None if self.column is None else Column.model_validate(self.column)

    def of(self, amounts: Floats) -> Floats:
        if self.typical is not None:
            amounts = np.where(np.isnan(amounts), self.typical, amounts)
        return np.maximum(self.plus + self.times * amounts, 0.0)


class ReadAmounts(NamedTuple):
    """`bad_rows` maps a position to what is wrong there."""

    amounts: Amounts | None
    bad_rows: dict[int, str]
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class Prices(Record, kind="prices"):
    false_positive: Price
    false_negative: Price

    def check(self) -> None:
        require(
            all(isinstance(price, Price) for price in self.both), "a price is of the wrong kind"
        )

    @property
    def both(self) -> tuple[Price, Price]:
        return self.false_positive, self.false_negative

    @cached_property
    def columns(self) -> list[Column]:
        """What is read from the rows."""
        return list({p.source.name: p.source for p in self.both if p.source}.values())

    @cached_property
    def follows_target(self) -> bool:
        return any(price.is_target for price in self.both)

    def read(
        self, rows: pl.DataFrame | list[Any], first_row: int = 1, lenient: bool = False
    ) -> ReadAmounts:
        """A row that cannot be priced is a `TableError` unless `lenient`."""
        if not self.columns:
            return ReadAmounts(None, {}, [])
        encoded = self._reader.encode(rows, first_row=first_row, lenient=lenient)
        values, bad_rows, warnings = np.asarray(encoded.X).T, {}, list[str]()
        typical = {price.source.name: price.typical for price in self.both if price.source}
        for column, is_missing in zip(self.columns, np.isnan(values), strict=True):
            if not (
                missing_rows := set(np.flatnonzero(is_missing).tolist()) - set(encoded.bad_rows)
            ):
                continue
            if (usual := typical[column.name]) is not None:
                warnings.append(_missing_filled(column.name, usual))
                continue
            for at in missing_rows:
                bad_rows[at] = (
                    f"Row {first_row + at}, column {column.name!r}: the decision's cost comes "
                    "from this cell, which is empty."
                )
        if bad_rows and not lenient:
            raise TableError(bad_rows[min(bad_rows)])
        amounts = Amounts([column.model_dump() for column in self.columns], values)
        return ReadAmounts(amounts, bad_rows | encoded.bad_rows, warnings)

    def can_price(self, amounts: Amounts | None) -> bool:
        """Whether these amounts hold all that the prices need."""
        for price in self.both:
            if price.source is not None:
                values = amounts.get(price.source.name) if amounts else None
                if values is None or (price.typical is None and np.isnan(values).any()):
                    return False
        return True

    def costs(self, n_rows: int, amounts: Amounts | None, targets: Floats | None = None) -> Floats:
        """Each row's cost of a false alarm and of a miss, of shape (2, rows).

        `targets` has that shape too, and holds what a price that follows the target goes by.
        """
        costs = np.empty((2, n_rows))
        for at, price in enumerate(self.both):
            if price.is_target:
                assert targets is not None
                costs[at] = price.of(targets[at])
            elif price.source is None or not n_rows:
                costs[at] = price.plus
            elif amounts is not None and (values := amounts.get(price.source.name)) is not None:
                costs[at] = price.of(values)
            else:
                raise InputError(
                    f"The decision's costs come from {price.source.name!r}, whose values are not "
                    "at hand for these rows."
                )
        return costs

    @cached_property
    def _reader(self) -> Encoder:
        return number_reader(self.columns)


def read_amounts(
    policy: "Policy | None",
    rows: pl.DataFrame | list[Any],
    first_row: int = 1,
    lenient: bool = False,
) -> ReadAmounts:
    """What the policy's costs come from in these rows: nothing, for most policies."""
    if policy is None or policy.prices is None:
        return ReadAmounts(None, {}, [])
    return policy.prices.read(rows, first_row, lenient)


def _missing_filled(name: str, typical: float) -> Notice:
    return Notice(
        "cost_missing_filled",
        f"Rows with no {name!r} are priced at its mean in training, {figure(typical, 4)}.",
        column=name,
        amount=typical,
    )
