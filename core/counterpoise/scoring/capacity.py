"""The rows to act on when there is room for only so many: the top N of each day or entity."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from pydantic import BeforeValidator, Field, model_validator

from counterpoise.errors import InputError
from counterpoise.scoring.explaining.explanation import ReasonCount
from counterpoise.tables import Column, as_table, match_names
from counterpoise.tables.cells.parsing import ValueType, parse_strictly, plain
from counterpoise.tables.cells.zones import on_local_clock
from counterpoise.tables.table import no_such_column
from counterpoise.types import Floats, Mask, Spec

if TYPE_CHECKING:
    from counterpoise.scoring.answers import Answers
    from counterpoise.scoring.model import Model
    from counterpoise.scoring.policy import Policy

_PERIODS = {"hour": "1h", "day": "1d", "week": "1w", "month": "1mo"}

Names: TypeAlias = Annotated[
    list[str],
    BeforeValidator(
        lambda given: [given] if isinstance(given, str) else given,
        json_schema_input_type=list[str] | str,
    ),
]


class Top(Spec):
    """The `n` rows of highest risk or expected loss, overall or in each group. Ties go to earlier.

    Examples
    --------
    >>> from counterpoise.scoring import Top
    >>> Top(n=100, amount="amount", per="time").by
    'expected_loss'
    """

    n: int = Field(ge=1, le=1_000_000_000, description="The most rows of each group.")
    by: Literal["risk", "expected_loss"] = Field(
        default="risk",
        description="Risk is the probability of the positive class, or of passing the level. "
        "Expected loss is the risk times `amount`, and the default if that is given.",
    )
    amount: str | None = Field(
        default=None,
        description="The column of what is at stake. By default the decision's cost of a miss "
        "or, for regression, the predicted value itself is the expected loss.",
    )
    per: Names = Field(
        default_factory=list,
        max_length=8,
        description="Columns, such as a date or a branch, whose values each get their own rows.",
    )
    period: Literal["hour", "day", "week", "month"] = Field(
        default="day", description="What a date in `per` is cut into. Weeks start on Monday."
    )

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("amount") is not None:
            return {"by": "expected_loss"} | given
        return given

    @model_validator(mode="after")
    def _require_agreement(self) -> Self:
        if self.amount is not None and self.by == "risk":
            raise ValueError("`amount` is for ranking by `expected_loss`")
        return self

    def mask(self, answers: "Answers", frame: pl.DataFrame, policy: "Policy | None" = None) -> Mask:
        """Which rows of `frame` are among the top, given the model's `answers` for them."""
        ranking = TopRanker(self, answers.model, policy or answers.model.policy, frame.columns)
        chosen = ranking.best(ranking.keys(frame, ranking.base(answers)))["position"]
        return np.bincount(chosen.to_numpy(), minlength=len(answers.codes)) > 0


# In a request, a number is short for the top of all rows by risk.
TopOrCount: TypeAlias = Annotated[
    Top,
    BeforeValidator(
        lambda given: {"n": given} if type(given) is int else given,
        json_schema_input_type=Top | int,
    ),
]


class Selection(Spec):
    """Which rows a batch returns, and with how many reasons. By default all, with none."""

    only_flagged: bool = Field(default=False, description="Return only the flagged rows.")
    top: TopOrCount | None = Field(
        default=None, description="Return only the rows that rank highest, in the order of rank."
    )
    reasons: ReasonCount = 0


class TopRanker:
    """A `Top` for one model and a table with the columns `names`, which may come in pieces.

    Attributes
    ----------
    per : list of str
        The table's own names of the grouping columns.
    amount : str or None
        Its name of the column that the risk is multiplied by.
    """

    def __init__(
        self, top: Top, model: "Model", policy: "Policy | None", names: Sequence[str]
    ) -> None:
        amount, self._plus, self._times, self._top = top.amount, 0.0, 1.0, top
        self._is_value = top.by == "expected_loss" and amount is None
        miss = policy.rule.get("false_negative") if policy else None
        if self._is_value and isinstance(miss, dict) and miss["column"] != model.target:
            amount, self._is_value = miss["column"], False
            self._plus, self._times = miss.get("plus", 0.0), miss.get("times", 1.0)
        elif self._is_value and model.classes:
            raise InputError("Ranking by expected loss needs `amount`, the column at stake.")
        if not self._is_value and (model.positive if model.classes else policy) is None:
            raise InputError("This model has no positive class or level to rank the rows by.")
        wanted = [*top.per, *([] if amount is None else [amount])]
        found = match_names(wanted, names)
        for name in wanted:
            if name not in found:
                raise InputError(f"Cannot rank the rows. {no_such_column(name, list(names))}")
        self.per = list(dict.fromkeys(found[name] for name in top.per))
        self.amount = None if amount is None else found[amount]
        self.columns = list(dict.fromkeys(found.values()))
        # Columns are read as in training, or else as their first piece suggests.
        own = match_names([column.name for column in model.columns], self.columns)
        self._described = {own[c.name]: c for c in model.columns if c.name in own}

    def base(self, answers: "Answers") -> Floats:
        """Each row's risk, or its predicted value where that is the expected loss."""
        if (positive := answers.model.positive) is not None:
            return list(answers.probabilities.values())[positive]
        return answers.figures["value" if self._is_value else "probability"]

    def keys(self, cells: pl.DataFrame, base: Floats, first_row: int = 1) -> pl.DataFrame:
        """Each row's groups, and then its `priority`, which is null if the amount is missing."""
        priority = pl.Series("priority", base, nan_to_null=True)
        if self.amount is not None:
            amounts = self._parsed(cells[self.amount], "number", first_row).cast(pl.Float64)
            priority *= self._plus + self._times * amounts
        groups = (self._group(cells[name], first_row) for name in self.per)
        return pl.DataFrame([*(g.alias(str(at)) for at, g in enumerate(groups)), priority])

    def best(self, keys: pl.DataFrame) -> pl.DataFrame:
        """The `position`, `rank` and `priority` of the top rows, group after group."""
        groups, rank = keys.columns[:-1], pl.int_range(1, pl.len() + 1)
        ordered = keys.with_row_index("position").sort(
            keys.columns,
            descending=[*(False for _ in groups), True],
            nulls_last=True,
            maintain_order=True,
        )
        ranked = ordered.select("position", "priority", rank=rank.over(groups) if groups else rank)
        return ranked.filter(pl.col("rank") <= self._top.n)

    def _group(self, cells: pl.Series, first_row: int) -> pl.Series:
        if cells.null_count() < len(cells) and self._column(cells).holds == "datetime":
            moments, zone = self._parsed(cells, "datetime", first_row), self._column(cells).zone
            local = on_local_clock(plain(cells), moments, zone)
            return local.dt.truncate(_PERIODS[self._top.period]).cast(pl.String)
        return plain(cells).cast(pl.String).str.strip_chars().replace("", None)

    def _column(self, cells: pl.Series) -> Column:
        if cells.null_count() == len(cells):
            return Column(name=cells.name, type="number")
        if cells.name not in self._described:
            self._described[cells.name] = as_table(cells.to_frame()).columns[0]
        return self._described[cells.name]

    def _parsed(self, cells: pl.Series, value_type: ValueType, first_row: int) -> pl.Series:
        return parse_strictly(plain(cells), value_type, self._column(cells), first_row)
