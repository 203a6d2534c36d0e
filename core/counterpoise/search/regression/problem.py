"""The learning problem of a target that holds numbers."""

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
from counterpoise.decision.policies import rule_not_met
from counterpoise.decision.regression.adjusting import balanced, bounded, fit_median_adjustment
from counterpoise.decision.regression.bounds import find_bounds
from counterpoise.decision.regression.metrics import total_ratio_measure
from counterpoise.decision.rules import Guarantee
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.notices import Notice
from counterpoise.scoring import HeldOutPredictions, Model
from counterpoise.scoring.distribution import extremes_of, values_of
from counterpoise.search.problem import EvaluatedModel, LearningProblem, Stack, blended
from counterpoise.search.regression.portfolio import Aim, starting_pipelines
from counterpoise.search.regression.spread import fit_spread
from counterpoise.search.regression.stacking import stack_medians, stack_values
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table, number_target
from counterpoise.types import Codes, Floats, Matrix
from counterpoise.validation.roles import read_weights
from counterpoise.wording import figure

MIN_ROWS = 10
FEW_RARE_ROWS = 10
AIMS: dict[str, Aim] = {"rmse": "mean", "mae": "median"}
# Rows of no relevance keep this weight in the blend, or their predictions could be anything.
FLOOR = 0.01
# Rows this relevant are dealt evenly into folds, and are the last that a sample leaves out.
STRATA_RELEVANCE = (0.1, 0.5, 0.999)


class RegressionProblem(LearningProblem):
    """`relevance` is the one yardstick of all held-out rows. Each fit works out its own."""

    task = "regression"
    weighs_samples = True
    patience = 2
    finish_share = 0.08

    def __init__(self, table: Table, spec: TrainSpec) -> None:
        self.spec, self.metric = spec, spec.metric or "rmse"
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
        self.sampling_weights = table.sampling_weights(self.rows)
        if len(self.y) < MIN_ROWS:
            raise InputError(
                f"Only {len(self.y)} rows have a value in {spec.target!r}. Regression needs "
                f"{MIN_ROWS} or more."
            )
        self.relevance = fit_relevance(self.y, spec.relevance, read_weights(table, spec, self.rows))
        self.relevance.require_both_kinds(spec.target, self.y)
        self.aim, self.bounds = AIMS.get(self.metric, "extreme"), find_bounds(self.y)
        self.is_monotone = any((getattr(spec, "monotone", None) or {}).values())
        self.strata = self._strata()
        self.warnings = [*target.warnings, *self.relevance.warnings, *self._few_rare_rows()]
        self._spread_warnings: list[str] = []
        self._check_rule()

    @property
    def context(self) -> dict[str, Any]:
        spec = self.spec.relevance or RelevanceSpec()
        if self.sampling_weights is not None:
            # A fit would take its sample's many rare values for ordinary ones.
            points = [list(point) for point in self.relevance.points]
            spec = RelevanceSpec(points=points, threshold=spec.threshold)
        elif spec.points is None:
            # A fold may lack the few outliers of the whole, and then needs the default's fallback.
            method = (
                None if self.relevance.method in ("boxplot", "points") else self.relevance.method
            )
            spec = spec.model_copy(update={"method": method})
        return {"relevance": spec}

    def candidates(self, X: Matrix, categorical: Sequence[int]) -> list[PipelineSpec]:
        return starting_pipelines(self.aim)

    def score(self, y: Floats, predictions: Floats, weights: Floats) -> float:
        return score_values(self.metric, y, predictions[:, 0], self.relevance, weights)

    def losses(self, y: Floats, predictions: Floats) -> Floats:
        errors = np.abs(predictions[:, 0] - y)
        return errors if self.aim == "median" else self._emphasis(y) * errors**2

    def fit_stack(self, members: Sequence[Floats], y: Floats, weights: Floats) -> Stack:
        weights, bias = weights * self._emphasis(y), np.zeros(1)

        def calibrated(shares: Floats) -> Stack:
            scores = blended(members, shares, bias, self.task)
            if self.aim == "median":
                line = fit_median_adjustment(scores, y, weights)
            else:
                line = balanced(fit_adjustment(scores, y, weights), scores, y, weights, self.bounds)
            return Stack(self.task, shares, bias, bounded(line, self.bounds))

        stack = calibrated(stack_values(members, y, weights))
        if self.aim != "median" or len(members) == 1:
            return stack
        # Where most values are equal, medians learnt as such rank the rows worse than means do.
        stacks = (stack, calibrated(stack_medians(members, y, weights)))
        return min(stacks, key=lambda each: weights @ self.losses(y, each.apply(members)))

    def completed(self, model: Model, X: Matrix, max_seconds: float) -> Model:
        assert model.held_out is not None
        fitted = fit_spread(
            model.held_out,
            # A spread of its own could give the row with the lower value the higher chance.
            None if self.is_monotone else X,
            self.relevance,
            categorical=model.encoder.categorical,
            has_extremes=self.aim == "extreme",
            max_seconds=max_seconds,
            seed=self.spec.seed,
        )
        self._spread_warnings = fitted.warnings
        held_out = replace(model.held_out, predictions=fitted.scores)
        return replace(model, spread=fitted.spread, held_out=held_out)

    def evaluate_model(self, model: Model) -> EvaluatedModel:
        held_out, rule, warnings = model.held_out, self.rule, list(self._spread_warnings)
        assert held_out is not None
        try:
            policy = resolve_level(rule, held_out, self.relevance, is_monotone=self.is_monotone)
        except InputError as error:
            event = rule.model_dump(include={"level", "side", "coverage"})
            rule = DEFAULT_RULE.model_copy(update=event)
            policy = resolve_level(rule, held_out, self.relevance, is_monotone=self.is_monotone)
            warnings.append(rule_not_met(error))
        metrics = evaluate_values(held_out, rule, self.relevance)
        model = replace(model, policy=policy, extras={"relevance": self.relevance.model_dump()})
        findings = [self.relevance.describe(self.spec.target, self.y, self.sampling_weights)]
        findings += self._totals(held_out)
        return EvaluatedModel(model, metrics, findings, [*warnings, *policy.warnings])

    def _emphasis(self, y: Floats) -> Floats:
        return np.maximum(self.relevance(y), FLOOR) if self.aim == "extreme" else np.ones(len(y))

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
        sentence = (
            f"Only {n_rare} of the rows are rare, so the model and its metrics are uncertain."
        )
        return [Notice("few_rare_values", sentence, n_rows=int(n_rare))]

    def _check_rule(self) -> None:
        """Refuse a rule that not even a flawless model of these values could meet."""
        if self.spec.decision is not None:
            y = self.y if isinstance(self.rule, Guarantee) else np.sort(self.y)[[0, -1]]
            flawless = HeldOutPredictions(y, y, np.ones(len(y)), np.zeros(len(y), dtype=np.intp))
            resolve_level(self.rule, flawless, self.relevance)

    def _totals(self, held_out: HeldOutPredictions) -> list[str]:
        """What the values and the extreme values each are good for."""
        y, weights, scores = held_out.y, held_out.weights, held_out.predictions

        def described(predicted: Floats) -> str:
            sera, rmse = (
                figure(score_values(metric, y, predicted, self.relevance, weights), 4)
                for metric in ("sera", "rmse")
            )
            ratio = total_ratio_measure(y, predicted, weights)
            total = f", and add up to {ratio.value:.0%} of the true total" if ratio else ""
            return f"have an RMSE of {rmse} and a SERA of {sera}{total}"

        values = described(values_of(scores))
        if self.aim == "extreme":
            return [
                f"As `metric` asks, the values aim at the rare ones. They {values}. For expected "
                "values, leave `metric` out."
            ]
        kind = "expected values" if self.aim == "mean" else "medians"
        return [
            f"The values are {kind}, which {values}. The extreme values, which say how large a "
            f"rare value would be, {described(extremes_of(scores))}."
        ]
