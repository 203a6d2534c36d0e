"""The learning problem of a target that holds classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.decision import (
    CLASS_METRICS,
    DEFAULT_RULE,
    Estimate,
    evaluate,
    fit_calibration,
    resolve,
    score,
)
from counterpoise.decision.metrics import log_losses
from counterpoise.decision.policies import rule_not_met
from counterpoise.decision.rules import GMean, Guarantee
from counterpoise.errors import ClassTooSmallError, InputError, LimitError
from counterpoise.method import PipelineSpec
from counterpoise.notices import Notice
from counterpoise.scoring import Calibration, HeldOutPredictions, Model
from counterpoise.search.classification.many_classes import MANY_CLASSES, stack_many_classes
from counterpoise.search.classification.portfolio import starting_pipelines
from counterpoise.search.classification.stacking import stack_classes
from counterpoise.search.problem import EvaluatedModel, LearningProblem, Stack, blended
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import MAX_CLASSES, Table
from counterpoise.tables.cells.labels import TRUTHS, label_key
from counterpoise.types import Codes, Floats, Matrix
from counterpoise.validation.roles import weighted_classes
from counterpoise.wording import listed

# A class is clearly the rarest if it has less than this share of the next one's weight.
NEAR_TIE = 0.9


class ClassificationProblem(LearningProblem):
    task = "classification"
    weighs_samples = False
    patience = 1
    positive: int

    def __init__(self, table: Table, spec: TrainSpec) -> None:
        target, sizes = weighted_classes(table, spec, spec.positive)
        self.rows, self.y, self.strata = target.rows, target.y, target.y
        self.classes, self.positive = target.classes, target.positive
        self.metric, self.rule = spec.metric or "average_precision", spec.decision or DEFAULT_RULE
        if self.metric not in CLASS_METRICS:
            raise InputError(
                f"Metric {self.metric!r} is for regression. "
                f"For classes choose from: {', '.join(CLASS_METRICS)}."
            )
        if len(self.classes) > MAX_CLASSES:
            raise LimitError(
                f"Target {spec.target!r} has {len(self.classes):,} classes, and the limit is "
                f"{MAX_CLASSES:,}. Is it the right column?"
            )
        if np.count_nonzero(target.counts > 1) < 2:
            raise ClassTooSmallError(
                f"Only one row has {self._named(target.counts == 1)}, so a model could not both "
                "learn from it and be tested on it. Add rows."
            )
        if spec.positive is None and self.rule != DEFAULT_RULE:
            self._require_rarest(sizes)
        self._check_rule()
        self.warnings = list(target.warnings)
        if (target.counts == 1).any():
            sentence = (
                f"Only one row has {self._named(target.counts == 1)}. The model learns from it, "
                "but no metric tests it."
            )
            self.warnings.append(Notice("class_untested", sentence))

    @property
    def context(self) -> dict[str, Any]:
        return {"classes": self.classes}

    def candidates(self, X: Matrix, categorical: Sequence[int]) -> list[PipelineSpec]:
        return starting_pipelines(X, self.y, categorical)

    def score(self, y: Codes, predictions: Floats, weights: Floats) -> float:
        return score(self.metric, y, predictions, weights, self.positive)

    def losses(self, y: Codes, predictions: Floats) -> Floats:
        return log_losses(y, predictions)

    def fit_stack(self, members: Sequence[Floats], y: Codes, weights: Floats) -> Stack:
        if (n_classes := len(self.classes)) > MANY_CLASSES:
            shares, bias = stack_many_classes(members, y, weights)
            return Stack(self.task, shares, bias, Calibration.identity(n_classes, "softmax"))
        shares, bias = stack_classes(members, y, weights)
        calibration = fit_calibration(blended(members, shares, bias, self.task), y, weights)
        return Stack(self.task, shares, bias, calibration)

    def evaluate_model(self, model: Model) -> EvaluatedModel:
        assert model.held_out is not None
        rule, warnings = self.rule, list[str]()
        try:
            policy = resolve(rule, model.held_out, self.positive, self.classes)
        except InputError as error:
            rule = DEFAULT_RULE.model_copy(update={"prevalence": rule.prevalence})
            policy = resolve(rule, model.held_out, self.positive, self.classes)
            warnings.append(rule_not_met(error))
        metrics = evaluate(model.held_out, rule, self.positive, self.classes)
        warnings += [*policy.warnings, *_no_skill(metrics["roc_auc"])]
        return EvaluatedModel(model.with_policy(policy), metrics, [], warnings)

    def _require_rarest(self, sizes: Floats) -> None:
        """A rule about the positive class must not hang on a few rows more or less."""
        is_close = sizes * NEAR_TIE <= sizes[self.positive]
        is_yes = len(self.classes) == 2 and TRUTHS.get(label_key(self.classes[self.positive]) or "")
        is_symmetric = isinstance(self.rule, GMean) or getattr(self.rule, "matrix", None)
        is_by_label = is_symmetric and not isinstance(self.rule.prevalence, float)
        if is_close.sum() > 1 and not (is_yes or is_by_label):
            names = listed([str(self.classes[code]) for code in np.flatnonzero(is_close).tolist()])
            raise InputError(
                f"The classes {names} are about equally rare, and `decision` depends on which is "
                "the one to find. Name it as `positive`."
            )

    def _check_rule(self) -> None:
        """Refuse a rule that not even a flawless model of these classes could meet."""
        y = np.arange(len(self.classes)).repeat(2)
        if isinstance(self.rule, Guarantee):
            y = self.y[:: len(self.y) * len(self.classes) // 20_000_000 + 1]
        flawless = np.eye(len(self.classes))[y] * 0.999 + 0.001 / len(self.classes)
        held_out = HeldOutPredictions(y, flawless, np.ones(len(y)), np.zeros_like(y))
        resolve(self.rule, held_out, self.positive, self.classes)

    def _named(self, chosen: NDArray[np.bool_]) -> str:
        names = listed([str(self.classes[code]) for code in np.flatnonzero(chosen).tolist()])
        return f"the class {names}" if chosen.sum() == 1 else f"each of the classes {names}"


def _no_skill(auc: Estimate) -> list[str]:
    if auc.low is None or auc.low > 0.5:
        return []
    return [Notice("no_skill", "On held-out rows the model is not clearly better than chance.")]
