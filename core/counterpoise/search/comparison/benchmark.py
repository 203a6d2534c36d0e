"""One table, dealt into the folds that all pipelines share, and one pipeline's scores on them."""

import time
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from counterpoise.decision import DEFAULT_RULE, resolve
from counterpoise.decision.label_metrics import FORMULAS, Confusion
from counterpoise.decision.metrics import scored_classes
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.scoring import HeldOut
from counterpoise.search.comparison.specs import CompareSpec
from counterpoise.search.objective import Objective
from counterpoise.search.pipeline import fit_pipeline
from counterpoise.search.request import objective_for
from counterpoise.search.specs import TrainSpec
from counterpoise.search.validation.copies import copy_units
from counterpoise.search.validation.roles import Roles, not_features
from counterpoise.tables import Encoder, Table
from counterpoise.types import Codes, Floats, Indices, Mask, Matrix
from counterpoise.validation.folds import (
    ALWAYS_TRAINING,
    keep_strata_in_training,
    stratified_folds,
)

FEW_ROWS = 10


@dataclass(frozen=True)
class RepeatScores:
    """One pipeline on one repeat. `scores` is (folds, metrics), and NaN where undefined."""

    scores: Floats
    seconds: float
    warnings: list[str]
    failure: str | None = None


def as_training(spec: CompareSpec) -> TrainSpec:
    shared = ("target", "ignore", "task", "positive", "metric", "decision", "group")
    return TrainSpec(**{name: getattr(spec, name) for name in shared})


def objectives_for(table: Table, spec: CompareSpec) -> list[Objective]:
    """One for each distinct metric, the deciding one first."""
    training = as_training(spec)
    first = objective_for(table, training)
    others = [metric for metric in dict.fromkeys(spec.other_metrics) if metric != first.metric]
    return [
        first,
        *(objective_for(table, training.model_copy(update={"metric": m})) for m in others),
    ]


@dataclass(frozen=True)
class Benchmark:
    """`folds` has each row's fold for each repeat."""

    spec: CompareSpec
    objectives: list[Objective]
    X: Matrix
    folds: list[Indices]
    context: dict[str, Any]
    warnings: list[str]

    @classmethod
    def of(cls, table: Table, spec: CompareSpec) -> Self:
        objectives, training = objectives_for(table, spec), as_training(spec)
        objective = objectives[0]
        encoder = Encoder.fit(table, exclude=not_features(table, training))
        X = encoder.transform(table.frame[objective.rows])
        units = Roles.read(table, training, objective.rows).units
        units = copy_units(X) if units is None else units
        rng, folds = np.random.default_rng(spec.seed), []
        for _ in range(spec.protocol.repeats):
            folds.append(stratified_folds(objective.strata, spec.protocol.folds, rng, units))
            keep_strata_in_training(folds[-1], objective.strata, units)
        context = {"categorical": encoder.categorical, "n_jobs": 1, **objective.context}
        warnings = [*objective.warnings, *encoder.warnings]
        if objective.classes and (fewest := np.bincount(objective.y).min()) < FEW_ROWS:
            warnings.append(f"Scores are uncertain, since a class has only {fewest} of the rows.")
        return cls(spec, objectives, X, folds, context, warnings)

    def run(self, job: tuple[PipelineSpec, int]) -> RepeatScores:
        pipeline, repeat = job
        folds, start = self.folds[repeat], time.perf_counter()
        scores = np.full((self.spec.protocol.folds, len(self.objectives)), np.nan)
        tested = np.unique(folds[folds != ALWAYS_TRAINING])
        try:
            predictions, warnings = self._predict(pipeline, repeat, tested)
            seconds = time.perf_counter() - start
            for fold in tested:
                others = (folds != fold) & (folds != ALWAYS_TRAINING)
                scores[fold] = self._score(predictions, folds == fold, others)
        except InputError as error:
            return RepeatScores(scores, time.perf_counter() - start, [], str(error))
        return RepeatScores(scores, seconds, warnings)

    def _predict(
        self, pipeline: PipelineSpec, repeat: int, tested: Indices
    ) -> tuple[Floats, list[str]]:
        """Each row's prediction by the fit that did not see it."""
        objective, folds, warnings = self.objectives[0], self.folds[repeat], []
        if len(tested) < 2:
            raise InputError("There are too few rows or groups to make two folds.")
        predictions = np.zeros((len(folds), len(objective.classes) or 1))
        for fold in tested:
            training, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            seed = np.random.SeedSequence([self.spec.seed, repeat, fold]).generate_state(1)[0]
            fitted = fit_pipeline(
                pipeline,
                self.X[training],
                objective.y[training],
                task=objective.task,
                max_seconds=self.spec.fit_budget_s,
                random_state=int(seed),
                **self.context,
            )
            predictions[test] = fitted.predictor.predict(self.X[test])
            warnings += fitted.warnings
        return predictions, warnings

    def _score(self, predictions: Floats, test: Mask, others: Mask) -> list[float]:
        """The test rows' metrics. Only the `others` choose the calibration and the decision."""
        first = self.objectives[0]
        y, weights = first.y, np.ones(len(first.y))
        if self.spec.calibrate:
            stack = first.fit_stack([predictions[others]], y[others], weights[others])
            predictions = stack.apply([predictions])
        scores, labels = [], None
        for objective in self.objectives:
            if first.positive is None or objective.metric not in FORMULAS:
                scores.append(objective.score(y[test], predictions[test], weights[test]))
                continue
            if labels is None:
                labels = self._labels(predictions, others, first.positive)[test]
            sizes = np.bincount(y[test], minlength=len(first.classes)).astype(np.float64)
            confusion = Confusion.of(y[test], labels, weights[test], len(sizes))
            scored = scored_classes(objective.metric, sizes, first.positive)
            is_defined = np.count_nonzero(sizes) > 1
            scores.append(confusion.value(objective.metric, scored) if is_defined else np.nan)
        return scores

    def _labels(self, probabilities: Floats, others: Mask, positive: int) -> Codes:
        if not self.spec.calibrate:
            return probabilities.argmax(axis=1)
        y = self.objectives[0].y[others]
        held_out = HeldOut(y, probabilities[others], np.ones(len(y)), np.zeros_like(y))
        rule = self.spec.decision or DEFAULT_RULE
        policy = resolve(rule, held_out, positive, self.objectives[0].classes)
        return policy.decide(policy.adjust(probabilities))
