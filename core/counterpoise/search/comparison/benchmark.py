"""One table, dealt into the folds that all pipelines share, and one pipeline's scores on them."""

import time
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from counterpoise.decision import DEFAULT_RULE, resolve
from counterpoise.decision.label_metrics import FORMULAS, Confusion
from counterpoise.decision.metrics import scored_classes
from counterpoise.errors import InputError
from counterpoise.learners.quick import quick_model
from counterpoise.method import PipelineSpec
from counterpoise.notices import Notice
from counterpoise.scoring import HeldOutPredictions
from counterpoise.search.comparison.specs import CompareSpec
from counterpoise.search.problem import LearningProblem
from counterpoise.search.request import problem_for
from counterpoise.search.specs import TrainSpec
from counterpoise.search.trials import Data, FitTask, run_fit_task
from counterpoise.tables import Table, infer_task
from counterpoise.types import Codes, Floats, Mask
from counterpoise.validation import SplitPlan, StructureSpec, find_structure
from counterpoise.validation.results import SplitScheme
from counterpoise.validation.roles import usable_rows, with_left_out

FEW_ROWS = 10
# Rows in time order are tested once, in as many periods as training has at least.
MIN_PERIODS = 5


@dataclass(frozen=True)
class RepeatScores:
    """One pipeline on one repeat. `scores` is (folds, metrics), and NaN where undefined."""

    scores: Floats
    seconds: float
    warnings: list[str]
    failure: str | None = None


def problems_for(table: Table, spec: CompareSpec) -> list[LearningProblem]:
    """One for each distinct metric, the deciding one first."""
    shared = (*StructureSpec.model_fields, "task", "positive", "metric", "decision")
    training = TrainSpec(**{name: getattr(spec, name) for name in shared})
    if spec.metric is None and (spec.task or infer_task(table, spec.target)[0]) == "regression":
        training.metric = "sera"
    first = problem_for(table, training)
    others = [metric for metric in dict.fromkeys(spec.other_metrics) if metric != first.metric]
    return [
        first,
        *(problem_for(table, training.model_copy(update={"metric": m})) for m in others),
    ]


@dataclass(frozen=True)
class Benchmark:
    """`plans` has the splits of each repeat, unless a `failure` says why there are none."""

    spec: CompareSpec
    problems: list[LearningProblem]
    data: Data
    holdout: SplitScheme
    plans: list[SplitPlan]
    n_folds: int
    warnings: list[str]
    failure: str | None

    @classmethod
    def of(cls, table: Table, spec: CompareSpec) -> Self:
        table, left_out = usable_rows(table, spec)
        problems = problems_for(table, spec)
        problem, n_repeats, n_folds = problems[0], spec.protocol.repeats, spec.protocol.folds
        structure = find_structure(
            table, spec, problem.labels, quick_model, max(n_folds, MIN_PERIODS)
        )
        if structure.holdout.scheme == "time":
            n_repeats, n_folds = 1, max(n_folds, MIN_PERIODS)
        table = table.with_frame(table.frame[problem.rows])
        encoder = structure.encoder(table)
        warnings = [
            *with_left_out(problem.warnings, left_out),
            *encoder.warnings,
            *structure.warnings,
        ]
        if problem.classes and (fewest := int(np.bincount(problem.y).min())) < FEW_ROWS:
            sentence = f"Scores are uncertain, since a class has only {fewest} of the rows."
            warnings.append(Notice("scores_uncertain", sentence, n_rows=fewest))
        rng, plans, failure = np.random.default_rng(spec.seed), [], None
        try:
            plans = [
                SplitPlan.make(structure, problem.labels, n_folds, rng) for _ in range(n_repeats)
            ]
            warnings += plans[0].warnings
        except InputError as error:
            failure = str(error)
        data = Data.of(encoder, table.frame, problem, structure)
        return cls(spec, problems, data, structure.holdout, plans, n_folds, warnings, failure)

    @property
    def repeats(self) -> range:
        return range(max(len(self.plans), 1))

    def run(self, job: tuple[PipelineSpec, int]) -> RepeatScores:
        (pipeline, repeat), start = job, time.perf_counter()
        scores = np.full((self.n_folds, len(self.problems)), np.nan)
        try:
            if self.failure or len(self.plans[repeat].splits) < 2:
                raise InputError(
                    self.failure or "There are too few rows or groups to make two folds."
                )
            held_out, warnings = self._predict(pipeline, repeat)
            seconds = time.perf_counter() - start
            for fold in np.unique(held_out.folds):
                scores[fold] = self._score(held_out, held_out.folds == fold)
        except InputError as error:
            return RepeatScores(scores, time.perf_counter() - start, [], str(error))
        return RepeatScores(scores, seconds, warnings)

    def _predict(self, pipeline: PipelineSpec, repeat: int) -> tuple[HeldOutPredictions, list[str]]:
        """Each held-out row's prediction by the fit that did not see it."""
        plan, fits = self.plans[repeat], []
        for fold, split in enumerate(plan.splits):
            seed = int(np.random.SeedSequence([self.spec.seed, repeat, fold]).generate_state(1)[0])
            task = FitTask(pipeline, split.training, None, split.test, seed, self.spec.fit_budget_s)
            fits.append(run_fit_task(self.data, task))
        predictions = np.concatenate([fit.predictions for fit in fits])
        folds = np.repeat(np.arange(len(fits)), [len(split.test) for split in plan.splits])
        held_out = HeldOutPredictions(
            self.data.y[plan.rows], predictions, plan.weights, folds, plan.groups, plan.periods
        )
        return held_out, [warning for fit in fits for warning in fit.warnings]

    def _score(self, held_out: HeldOutPredictions, test: Mask) -> list[float]:
        """The test rows' metrics. Only the other rows choose the calibration and the decision."""
        first = self.problems[0]
        if self.spec.calibrate:
            others = held_out.take(~test)
            stack = first.fit_stack([others.predictions], others.y, others.weights)
            held_out = replace(held_out, predictions=stack.apply([held_out.predictions]))
        own, scores, labels = held_out.take(test), [], None
        for problem in self.problems:
            if first.positive is None or problem.metric not in FORMULAS:
                scores.append(problem.score(own.y, own.predictions, own.weights))
                continue
            if labels is None:
                labels = self._labels(own.predictions, held_out.take(~test), first.positive)
            sizes = np.bincount(own.y, own.weights, len(first.classes)).astype(np.float64)
            confusion = Confusion.of(own.y, labels, own.weights, len(sizes))
            scored = scored_classes(problem.metric, sizes, first.positive)
            is_defined = np.count_nonzero(sizes) > 1
            scores.append(confusion.value(problem.metric, scored) if is_defined else np.nan)
        return scores

    def _labels(self, probabilities: Floats, others: HeldOutPredictions, positive: int) -> Codes:
        if not self.spec.calibrate:
            return probabilities.argmax(axis=1)
        rule = self.spec.decision or DEFAULT_RULE
        policy = resolve(rule, others, positive, self.problems[0].classes)
        return policy.decide(policy.adjust(probabilities))
