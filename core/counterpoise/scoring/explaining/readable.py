"""Rules: what a tree or a rule learner knows, first on features and then in the user's words."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from pydantic import BaseModel, Field

from counterpoise.types import Label

if TYPE_CHECKING:
    from counterpoise.tables import Encoder

MAX_VALUES_SHOWN = 12


@dataclass(frozen=True)
class FeatureCondition:
    """Holds for `low < x <= high` and, when `codes` is given, only for those categories.

    `negated` turns it into all other categories. `or_missing` says whether NaN meets it too.
    """

    feature: int
    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] | None = None
    or_missing: bool = False
    negated: bool = False

    def __and__(self, other: "FeatureCondition") -> "FeatureCondition":
        """Both conditions, which are on the same feature, as one."""
        or_missing = self.or_missing and other.or_missing
        low, high = max(self.low, other.low), min(self.high, other.high)
        if self.codes is None or other.codes is None:
            by_codes = other if self.codes is None else self
            return replace(by_codes, low=low, high=high, or_missing=or_missing)
        if self.negated and not other.negated:
            return other & self
        if self.negated:
            codes = self.codes | other.codes
        else:
            codes = self.codes - other.codes if other.negated else self.codes & other.codes
        return replace(self, low=low, high=high, codes=codes, or_missing=or_missing)


@dataclass(frozen=True)
class FeatureRule:
    """Conditions that all hold, and the class code or the value that follows.

    `counts` are the training rows that the rule covers, per class (one count for regression).
    `details` are the learner's own figures, such as fitness.
    """

    conditions: Sequence[FeatureCondition]
    prediction: float
    counts: Sequence[float]
    details: Mapping[str, float] = field(default_factory=dict)


class ReadableRule(BaseModel):
    """One rule of a model, in the column names and units of its table."""

    text: str
    conditions: list[str]
    prediction: Label
    n_rows: int = Field(description="Training rows that the rule covers, after any resampling.")
    counts: dict[str, int] = Field(description="Those rows by class.")
    imbalance_ratio: float | None = Field(
        description="Covered rows of other classes for each row of the rule's class; null for "
        "regression and when the rule covers no row of its class."
    )
    member: int = Field(description="The position of the rule's pipeline in the blend, from 1.")
    details: dict[str, float]


def merged(conditions: Sequence[FeatureCondition]) -> list[FeatureCondition]:
    """One condition for each feature."""
    by_feature: dict[int, FeatureCondition] = {}
    for condition in conditions:
        earlier = by_feature.get(condition.feature)
        by_feature[condition.feature] = condition if earlier is None else earlier & condition
    return list(by_feature.values())


def describe_rule(
    rule: FeatureRule, encoder: "Encoder", classes: Sequence[Label], member: int
) -> ReadableRule:
    conditions = [describe_condition(condition, encoder) for condition in merged(rule.conditions)]
    prediction: Label = float(rule.prediction)
    outcome, ratio = f"{prediction:.6g}", None
    if classes:
        code = int(rule.prediction)
        prediction, outcome, own = classes[code], str(classes[code]), rule.counts[code]
        ratio = (sum(rule.counts) - own) / own if own else None
    return ReadableRule(
        text=f"IF {' AND '.join(conditions) or 'always'} THEN {outcome}",
        conditions=conditions,
        prediction=prediction,
        n_rows=round(sum(rule.counts)),
        counts={str(label): round(n) for label, n in zip(classes, rule.counts, strict=False)},
        imbalance_ratio=ratio,
        member=member,
        details=dict(rule.details),
    )


def describe_condition(condition: FeatureCondition, encoder: "Encoder") -> str:
    name = encoder.feature_names[condition.feature]
    categories = encoder.categories(condition.feature)
    if condition.feature >= encoder.n_plain:
        return _describe_term(condition, name, encoder)
    if not categories:
        text = _describe_interval(condition, name, encoder)
    else:
        text = _describe_categories(condition, name, categories)
    if text is None:
        return f"{name} is missing"
    has_missing = encoder.columns[encoder.sources[condition.feature]].n_missing > 0
    return f"({text} or missing)" if condition.or_missing and has_missing else text


def _describe_term(condition: FeatureCondition, name: str, encoder: "Encoder") -> str:
    column = encoder.columns[encoder.sources[condition.feature]].name
    term = name.removeprefix(f"{column}: ")
    absent, present = (condition.low < flag <= condition.high for flag in (0, 1))
    verb = "has or lacks" if absent and present else "has" if present else "lacks"
    return f'{column} {verb} "{term}"'


def _describe_interval(condition: FeatureCondition, name: str, encoder: "Encoder") -> str | None:
    if condition.low >= condition.high:
        return None
    low, high = condition.low, condition.high
    shown = [encoder.describe(condition.feature, x) for x in (low, high) if math.isfinite(x)]
    if len(shown) == 2:
        return f"{shown[0]} < {name} <= {shown[1]}"
    if not shown:
        return f"{name} is present"
    return f"{name} {'>' if math.isfinite(low) else '<='} {shown[0]}"


def _describe_categories(
    condition: FeatureCondition, name: str, categories: Sequence[object]
) -> str | None:
    every = range(len(categories))
    met = {code for code in every if condition.low < code <= condition.high}
    if condition.codes is not None:
        met = met - condition.codes if condition.negated else met & condition.codes
    if not met:
        return None
    if len(met) == len(categories):
        return f"{name} is present"
    by_exclusion = len(met) > len(categories) / 2
    values = [str(categories[code]) for code in every if (code in met) != by_exclusion]
    verb = "is not" if by_exclusion else "is"
    if len(values) == 1:
        return f"{name} {verb} {values[0]}"
    hidden = len(values) - MAX_VALUES_SHOWN
    shown = ", ".join(values[:MAX_VALUES_SHOWN]) + (f" and {hidden} more" if hidden > 0 else "")
    return f"{name} {verb} in {{{shown}}}"
