"""Labelled rows together with what a model said about them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from counterpoise.decision.regression.levels import EVENT_CLASSES, events
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.errors import InputError
from counterpoise.scoring import HeldOutPredictions, Model, Policy
from counterpoise.scoring.distribution import values_of
from counterpoise.types import Codes, Floats, Indices, Label, Mask


@dataclass(frozen=True)
class ScoredRows:
    """What a model answered, beside the truth.

    Parameters
    ----------
    model : the model, with the decision that it answered under.
    rows : the true class codes or values, and as predictions the result of `score_matrix`.
    decided : each row's decided class, of shape (rows,). For a numeric target, 1 is an alert.
    is_top : the rows that there is capacity for, if that is limited.
    """

    model: Model
    rows: HeldOutPredictions
    decided: Codes
    is_top: Mask | None = None

    @property
    def policy(self) -> Policy:
        return policy_of(self.model)

    @property
    def values(self) -> Floats:
        """The predicted values of a numeric target."""
        return values_of(self.rows.predictions)

    @cached_property
    def reweighted(self) -> ReweightedRows:
        """The served probabilities. For a numeric target, the classes are passing its level."""
        policy, rows = self.policy, as_classes(self.model, self.rows)
        served = replace(rows, predictions=policy.adjust(rows.predictions))
        return ReweightedRows.of(served, policy.positive, classes_of(self.model))

    def take(self, kept: Indices | Mask) -> Self:
        is_top = None if self.is_top is None else self.is_top[kept]
        return type(self)(self.model, self.rows.take(kept), self.decided[kept], is_top)


def policy_of(model: Model) -> Policy:
    """The model's decision. A classifier that has none answers with the likeliest class."""
    if model.policy is not None:
        return model.policy
    if not (n_classes := len(model.classes)):
        raise InputError("The model has no decision whose outcomes could be counted.")
    return Policy(n_classes, model.positive or 0, costs=1 - np.eye(n_classes))


def classes_of(model: Model) -> tuple[Label, ...]:
    """For a numeric target, the classes are not passing the decision's level and passing it."""
    return model.classes or EVENT_CLASSES


def chances_of(model: Model, scores: Floats) -> Floats:
    """The probabilities of the classes, from the result of `score_matrix`."""
    outlook = policy_of(model).outlook
    return outlook.probabilities(scores) if outlook else scores


def as_classes(model: Model, rows: HeldOutPredictions) -> HeldOutPredictions:
    outlook = policy_of(model).outlook
    return events(rows, outlook) if outlook else rows
