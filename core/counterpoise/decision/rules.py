"""The ways in which a caller can ask for a decision."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from counterpoise.errors import InputError
from counterpoise.types import Spec

Share: TypeAlias = Annotated[float, Field(ge=1e-12, lt=1)]
Price: TypeAlias = Annotated[float, Field(ge=-1e100, le=1e100)]
Side: TypeAlias = Literal["above", "below"]


class BaseRule(Spec):
    prevalence: Share | dict[str, Share] | None = Field(
        None,
        description="The positive class's share of the traffic, or shares by label, where they "
        "differ from the upload's. Classes left out keep their proportions.",
    )
    level: float | None = Field(
        None,
        description="Regression: the value whose passing is the event to decide on. By default, "
        "where the rare values begin.",
    )
    side: Side | None = Field(
        None,
        description="Regression: whether the event is a value at or above `level`, or at or "
        "below it. By default above, unless only low values are rare.",
    )
    coverage: Annotated[float, Field(ge=0.1, le=0.999)] | None = Field(
        None, description="Regression: the share of values that the intervals hold, 0.9 by default."
    )


class FBeta(BaseRule):
    """The best F-score, in which recall counts `beta` times as much as precision."""

    rule: Literal["f_beta"] = "f_beta"
    beta: float = Field(1.0, ge=0.001, le=1000, description="Above 1 favours recall.")


class Threshold(BaseRule):
    """Flag the rows whose probability is `value` or more."""

    rule: Literal["threshold"] = "threshold"
    value: float = Field(ge=0, le=1, description="The least probability that is flagged.")


class GMean(BaseRule):
    """The best geometric mean of the classes' recalls."""

    rule: Literal["g_mean"] = "g_mean"


class Guarantee(BaseRule):
    value: float = Field(gt=0, le=1, description="The least recall or precision.")
    confidence: float = Field(
        0.95, ge=0.5, lt=1, description="How sure it must be that `value` holds."
    )


class MinRecall(Guarantee):
    """The highest threshold at which recall on new rows is `value` or more, with `confidence`."""

    rule: Literal["min_recall"] = "min_recall"


class MinPrecision(Guarantee):
    """The lowest threshold at which precision on new rows is `value` or more, with `confidence`."""

    rule: Literal["min_precision"] = "min_precision"


class AlertRate(BaseRule):
    """Flag the share `value` of the rows, the likeliest first."""

    rule: Literal["alert_rate"] = "alert_rate"
    value: float = Field(ge=0, le=1, description="The share of rows to flag.")


class ColumnCost(Spec):
    """A cost of each row's own: `times` its value in `column`, and `plus`. It is never below 0.

    Examples
    --------
    >>> from counterpoise.decision import ColumnCost, Cost
    >>> rule = Cost(false_positive=8, false_negative=ColumnCost(column="amount", times=0.6))
    """

    column: str = Field(
        min_length=1,
        max_length=1000,
        description="A column of numbers, which need not be a feature. For regression it may be "
        "the target, whose expected value is then used.",
    )
    times: Price = Field(default=1.0, description="The factor on the column's value.")
    plus: Price = Field(default=0.0, description="A fixed cost on top.")


def _form_of(cost: Any) -> str:
    return "column" if isinstance(cost, dict | ColumnCost) else "number"


ErrorCost: TypeAlias = Annotated[
    Annotated[Price, Field(ge=0), Tag("number")] | Annotated[ColumnCost, Tag("column")],
    Discriminator(_form_of),
]


class Cost(BaseRule):
    """The least expected cost."""

    rule: Literal["cost"] = "cost"
    false_positive: ErrorCost | None = Field(None, description="What a false alarm costs.")
    false_negative: ErrorCost | None = Field(None, description="What a miss costs.")
    matrix: list[list[Price]] | dict[str, dict[str, Price]] | None = Field(
        None,
        description="Costs by true class and then predicted class: rows in the order of the "
        "model's `classes`, or objects by label, where an error left out costs 1.",
    )

    @model_validator(mode="after")
    def _require_one_form(self) -> Self:
        n_given = (self.false_positive is not None) + (self.false_negative is not None)
        if n_given != (2 if self.matrix is None else 0):
            raise ValueError("give both false_positive and false_negative, or else matrix")
        if self.false_positive == self.false_negative == 0:
            raise ValueError("false_positive and false_negative cannot both be 0")
        return self


def _with_default_name(given: Any) -> Any:
    return {"rule": "f_beta", **given} if isinstance(given, dict) else given


Rule: TypeAlias = Annotated[
    FBeta | Threshold | GMean | MinRecall | MinPrecision | AlertRate | Cost,
    Field(discriminator="rule"),
    BeforeValidator(_with_default_name),
]
DEFAULT_RULE = FBeta()
_RULES: TypeAdapter[Rule] = TypeAdapter(Rule)


def parse_rule(given: Any) -> Rule:
    """The rule that a JSON value stands for."""
    try:
        return _RULES.validate_python(given)
    except ValidationError as error:
        first = error.errors()[0]
        path = first["loc"][1:]
        if path[:1] in (("false_positive",), ("false_negative",)) and len(path) > 2:
            path = (f"{path[0]}.{path[2]}",)
        where = f"field {path[0]!r}" if path else "rule"
        raise InputError(f"The decision's {where} is not valid: {first['msg']}.") from None
