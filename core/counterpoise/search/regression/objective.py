"""The objective of a target that holds numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from counterpoise.decision import (
    DEFAULT_RULE,
    VALUE_METRICS,
    RelevanceSpec,
    evaluate_values,
    fit_adjustment,
    fit_relevance,
    resolve_level,
    score_values,
)
from counterpoise.decision.rules import Guarantee
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.scoring import HeldOut, Model
from counterpoise.search.objective import Objective, Stack, Verdict, blended
from counterpoise.search.regression.portfolio import starting_pipelines
from counterpoise.search.regression.stacking import stack_values
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table, number_target
from counterpoise.types import Codes, Floats, Matrix
from counterpoise.wording import figure

MIN_ROWS = 10
FEW_RARE_ROWS = 10
# Rows of no relevance keep this weight in the blend, or their predictions could be anything.
FLOOR = 0.01
# Rows this relevant are dealt evenly into folds, and are the last that a sample leaves out.
STRATA_RELEVANCE = (0.1, 0.5, 0.999)


class RegressionObjective(Objective):
    """`relevance` is the one yardstick of all held-out rows. Each fit works out its own."""

    task = "regression"
    weighs_samples = True
    patience = 2

    def __init__(self, table: Table, spec: TrainSpec) -> None:
        self.spec, self.metric = spec, spec.metric or "sera"
        self.rule = spec.decision or DEFAULT_RULE
        if self.metric not in VALUE_METRICS:
            raise InputError(
                f"Metric {self.metric!r} is for classes. "
                f"For regression choose from: {', '.join(VALUE_METRICS)}."
            )
        if spec.positive is not None:
            raise InputError(
                f"`positive` names a class, but {spec.target!r} is taken as a quantity. Set `task` "
                "to classification, or say which values matter with `relevance`."
            )
        target = number_target(table, spec.target)
        self.rows, self.y = target.rows, target.y
        if len(self.y) < MIN_ROWS:
            raise InputError(
                f"Only {len(self.y)} rows have a value in {spec.target!r}. Regression needs "
                f"{MIN_ROWS} or more."
            )
        self.relevance = fit_relevance(self.y, spec.relevance)
        self.relevance.require_both_kinds(spec.target, self.y)
        self.for_extremes = self.metric not in ("rmse", "mae")
        self.strata = self._strata()
        self.warnings = [*target.warnings, *self.relevance.warnings, *self._few_rare_rows()]
        self._check_rule()

    @property
    def context(self) -> dict[str, Any]:
        spec = self.spec.relevance or RelevanceSpec()
        if spec.points is None:
            # A fold may lack the few outliers of the whole, and then needs the default's fallback.
            method = None if self.relevance.method == "boxplot" else self.relevance.method
            spec = spec.model_copy(update={"method": method})
        return {"relevance": spec}

    def candidates(self, X: Matrix, categorical: Sequence[int]) -> list[PipelineSpec]:
        return starting_pipelines(self.for_extremes)

    def score(self, y: Floats, predictions: Floats, weights: Floats) -> float:
        return score_values(self.metric, y, predictions[:, 0], self.relevance, weights)

    def losses(self, y: Floats, predictions: Floats) -> Floats:
        return self._emphasis(y) * (predictions[:, 0] - y) ** 2

    def fit_stack(self, members: Sequence[Floats], y: Floats, weights: Floats) -> Stack:
        weights = weights * self._emphasis(y)
        shares, bias = stack_values(members, y, weights), np.zeros(1)
        adjustment = fit_adjustment(blended(members, shares, bias, self.task), y, weights)
        return Stack(self.task, shares, bias, adjustment)

    def evaluate_model(self, model: Model) -> Verdict:
        held_out, rule, warnings = model.held_out, self.rule, []
        assert held_out is not None
        try:
            policy = resolve_level(rule, held_out, self.relevance)
        except InputError as error:
            event = rule.model_dump(include={"level", "side", "coverage"})
            rule = DEFAULT_RULE.model_copy(update=event)
            policy = resolve_level(rule, held_out, self.relevance)
            warnings.append(f"The decision is the best F1, not the one asked for. {error}")
        metrics = evaluate_values(held_out, rule, self.relevance)
        model = replace(model, policy=policy, extras={"relevance": self.relevance.model_dump()})
        findings = [self.relevance.describe(self.spec.target, self.y)]
        findings += self._price(held_out)
        return Verdict(model, metrics, findings, [*warnings, *policy.warnings])

    def _emphasis(self, y: Floats) -> Floats:
        return np.maximum(self.relevance(y), FLOOR) if self.for_extremes else np.ones(len(y))

    def _strata(self) -> Codes:
        levels = np.searchsorted(STRATA_RELEVANCE, self.relevance(self.y))
        strata = np.where(self.y < np.median(self.y), -levels, levels) + len(STRATA_RELEVANCE)
        # A stratum too small for every fold to have some would keep its rows from being tested.
        strata[np.bincount(strata)[strata] < self.spec.n_folds] = len(STRATA_RELEVANCE)
        return np.unique(strata, return_inverse=True)[1]

    def _few_rare_rows(self) -> list[str]:
        n_rare = np.count_nonzero(self.relevance.is_rare(self.y))
        if n_rare >= FEW_RARE_ROWS:
            return []
        return [f"Only {n_rare} of the rows are rare, so the model and its metrics are uncertain."]

    def _check_rule(self) -> None:
        """Refuse a rule that not even a flawless model of these values could meet."""
        if self.spec.decision is not None:
            y = self.y if isinstance(self.rule, Guarantee) else np.sort(self.y)[[0, -1]]
            flawless = HeldOut(y, y, np.ones(len(y)), np.zeros(len(y), dtype=np.intp))
            resolve_level(self.rule, flawless, self.relevance)

    def _price(self, held_out: HeldOut) -> list[str]:
        """What aiming at the extremes gains there, and costs on the ordinary rows."""
        y, aimed, weights = held_out.y, held_out.predictions.ravel(), held_out.weights
        ordinary = weights * ~self.relevance.is_rare(y)
        if not self.for_extremes or not ordinary.any():
            return []
        plain = fit_adjustment(aimed, y, weights).apply(aimed[:, None]).ravel()
        seras, rmses = (
            [figure(score_values(metric, y, v, self.relevance, counted), 4) for v in (aimed, plain)]
            for metric, counted in (("sera", weights), ("rmse", ordinary))
        )
        return [
            f"Aiming at the rare values gives a SERA of {seras[0]} and an RMSE on ordinary "
            f"rows of {rmses[0]}. Adjusted for plain squared error, the same model would "
            f"have {seras[1]} and {rmses[1]}. To favour ordinary rows, set `metric` to "
            "rmse."
        ]
