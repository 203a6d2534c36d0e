"""Either task as classes: for regression, the value does or does not pass the decision's level."""

from counterpoise.decision.regression.levels import EVENT_CLASSES, events
from counterpoise.evaluation.scored import policy_of
from counterpoise.scoring import HeldOut, Model
from counterpoise.types import Floats, Label


def classes_of(model: Model) -> tuple[Label, ...]:
    return model.classes or EVENT_CLASSES


def chances_of(model: Model, scores: Floats) -> Floats:
    """The probabilities of the classes, from the result of `score_matrix`."""
    outlook = policy_of(model).outlook
    return outlook.probabilities(scores) if outlook else scores


def as_classes(model: Model, rows: HeldOut) -> HeldOut:
    outlook = policy_of(model).outlook
    return events(rows, outlook) if outlook else rows
