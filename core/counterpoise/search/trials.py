"""One pipeline's fits on the splits of a plan: the work that is sent out, and what comes back."""

import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.compiling import budget_clock
from counterpoise.errors import InputError
from counterpoise.learners.text import TextColumns, TextScores
from counterpoise.method import PipelineSpec
from counterpoise.scoring import Predictor
from counterpoise.search.pipeline import fit_pipeline, with_rounds
from counterpoise.search.problem import LearningProblem
from counterpoise.tables import Encoder
from counterpoise.types import Floats, Indices, Matrix, Task
from counterpoise.validation import Structure
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes

TIMED_ROWS = 128


@dataclass(frozen=True)
class Data:
    """What all fits share. `context` goes to the constructors of resamplers and learners.

    `text_scores` may hold what was learnt of the `text` on each split, and last on all rows.
    """

    X: Matrix
    y: NDArray[Any]
    weights: Floats | None
    task: Task
    n_classes: int
    context: dict[str, Any]
    groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS
    half_life: float | None = None
    text: TextColumns | None = None
    text_scores: list[TextScores] = field(default_factory=list)

    @classmethod
    def of(
        cls, encoder: Encoder, frame: pl.DataFrame, problem: LearningProblem, structure: Structure
    ) -> Self:
        """`frame` holds the rows that have a target."""
        X, text, n_classes = encoder.transform(frame), None, len(problem.classes)
        groups_and_times = structure.groups_and_times
        if not groups_and_times and structure.duplicates is not None:
            # None is a copy, so equal rows may vouch for each other, as they will for new ones.
            groups_and_times = GroupsAndTimes(np.arange(len(problem.y)))
        if not isinstance(X, np.ndarray):
            sizes = [column.sizes for column in encoder.text_fields]
            text = TextColumns(X, sizes, problem.y, n_classes, structure.weights, groups_and_times)
        return cls(
            X,
            problem.y,
            structure.fit_weights,
            problem.task,
            n_classes,
            {"categorical": encoder.categorical, **problem.context},
            groups_and_times,
            structure.overrides.half_life,
            text,
        )

    def width(self, pipeline: PipelineSpec) -> int:
        """How many dense features would cost the pipeline as much as those that it reads."""
        if self.text and self.text_scores and pipeline.text == "scores":
            return self.text.dense(self.text_scores[0], slice(1)).shape[1]
        X = self.X
        return X.shape[1] if isinstance(X, np.ndarray) else int(10 * X.nnz // X.shape[0] + 1)

    def inputs(self, fit_task: "FitTask") -> tuple[Matrix, Matrix, dict[str, Any]]:
        """The job's training rows, test rows and context, as its pipeline reads them."""
        if self.text is None or fit_task.pipeline.text == "words":
            is_whole = len(fit_task.training) == len(self.y)
            return (
                self.X if is_whole else self.X[fit_task.training],
                self.X[fit_task.test],
                self.context,
            )
        if fit_task.split is None:
            scores = self.text.learn(fit_task.training, fit_task.max_seconds / 2)
        else:
            scores = self.text_scores[fit_task.split]
        categorical = [*self.context["categorical"], *self.text.categorical]
        X, X_test = (self.text.dense(scores, rows) for rows in (fit_task.training, fit_task.test))
        return X, X_test, self.context | {"categorical": categorical}


@dataclass(frozen=True)
class FitTask:
    pipeline: PipelineSpec
    training: Indices
    sampling_weights: Floats | None
    test: Indices
    seed: int
    max_seconds: float
    n_threads: int = 1
    split: int | None = None


@dataclass(frozen=True)
class Fit:
    predictor: Predictor
    predictions: Floats
    fit_seconds: float
    test_seconds: float
    scoring_us: float
    warnings: list[str]
    n_rounds: int | None


def run_fit_task(data: Data, fit_task: FitTask) -> Fit:
    """A fit that breaks down is an `InputError`, after which a search goes on without it."""
    try:
        fit = _fit_and_test(data, fit_task)
        if not np.isfinite(fit.predictions).all():
            raise FloatingPointError("its predictions are no numbers")
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"The fit broke down on these rows ({type(error).__name__}: {str(error)[:200]})."
        ) from error
    return fit


def _fit_and_test(data: Data, fit_task: FitTask) -> Fit:
    start, y, weights = budget_clock(), data.y[fit_task.training], fit_task.sampling_weights
    if data.weights is not None:
        weights = data.weights[fit_task.training] * (1.0 if weights is None else weights)
    groups_and_times = data.groups_and_times[fit_task.training]
    if data.half_life is not None:
        recency = groups_and_times.recency(data.half_life, y if data.n_classes else None)
        weights = recency * (np.ones(len(y)) if weights is None else weights)
    X, X_test, context = data.inputs(fit_task)
    fitted = fit_pipeline(
        fit_task.pipeline,
        X,
        y,
        task=data.task,
        weights=weights,
        max_seconds=fit_task.max_seconds,
        random_state=fit_task.seed,
        n_jobs=fit_task.n_threads,
        groups_and_times=groups_and_times,
        **context,
    )
    fitted_at = budget_clock()
    # A copy does the scoring, so that the tables it builds are not kept.
    scorer = replace(fitted.predictor)
    predictions = scorer.predict(X_test)
    if predictions.shape[1] < data.n_classes:
        # Ordered by time, a class may come later than all training rows. It gets its share.
        shares, known = np.bincount(data.y) / len(data.y), np.unique(y)
        found, predictions = predictions, np.tile(shares, (len(predictions), 1))
        predictions[:, known] = found * shares[known].sum()
    timed = X_test[np.arange(TIMED_ROWS) % len(fit_task.test)]
    before = time.thread_time()
    scorer.predict(timed)
    scoring_us = (time.thread_time() - before) * 1e6 / TIMED_ROWS
    seconds = (fitted_at - start, budget_clock() - fitted_at)
    return Fit(
        fitted.predictor, predictions, *seconds, scoring_us, fitted.warnings, fitted.n_rounds
    )


@dataclass(frozen=True, eq=False)
class Trial:
    """A pipeline fitted on at most `n_rows` of each split."""

    pipeline: PipelineSpec
    n_rows: int
    fits: list[Fit]

    @cached_property
    def predictions(self) -> Floats:
        """For the plan's held-out rows."""
        return np.concatenate([fit.predictions for fit in self.fits])

    @property
    def fit_seconds(self) -> float:
        """Of one fit, as are `test_seconds` and `scoring_us`."""
        return float(np.mean([fit.fit_seconds for fit in self.fits]))

    @property
    def test_seconds(self) -> float:
        return float(np.mean([fit.test_seconds for fit in self.fits]))

    @property
    def scoring_us(self) -> float:
        return float(np.median([fit.scoring_us for fit in self.fits]))

    @property
    def settled(self) -> PipelineSpec:
        """The pipeline with its folds' rounds of boosting, so that a refit scores as they did."""
        rounds = [fit.n_rounds for fit in self.fits if fit.n_rounds is not None]
        if len(rounds) < 2:
            return self.pipeline
        return with_rounds(self.pipeline, round(np.mean(rounds)))
