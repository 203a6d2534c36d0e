"""Run trials side by side, and start none that the time left could not hold."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field

import numpy as np

from counterpoise.compiling import budget_clock
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.notices import Notice
from counterpoise.search.parallel import Workers
from counterpoise.search.pipeline import declared_seconds, describe, traits_of, with_params
from counterpoise.search.problem import LearningProblem
from counterpoise.search.trials import Data, Fit, FitTask, Trial, run_fit_task
from counterpoise.types import Floats, Indices
from counterpoise.validation.plan import SplitPlan
from counterpoise.validation.subsampling import subsample

# A fit on fewer rows gains little from threads of its own.
THREADED_ROWS = 100_000
# A fit that would need more than this many times its limit is not worth starting.
WORTH_CUTTING = 2.5
# At most this share of a fit's time grows with its `effort`, which soon stops paying.
REFINED_SHARE, MAX_EFFORT = 0.6, 16


@dataclass(frozen=True)
class TrialRequest:
    """A trial to run. A fit that takes `fit_seconds` is told to stop."""

    pipeline: PipelineSpec
    n_rows: int
    fit_seconds: float = math.inf


@dataclass
class _Started:
    pipeline: PipelineSpec
    n_rows: int
    futures: list[Future[Fit]] = field(default_factory=list)


class TrialRunner:
    """Fits pipelines on the splits of a plan. `end` is always a moment of `budget_clock`.

    Attributes
    ----------
    trials : list of Trial
        The latest trial of each pipeline, in the order in which they began.
    warnings : list of str
        The pipelines that could not be fitted, and why.
    """

    def __init__(
        self,
        workers: Workers[Data],
        problem: LearningProblem,
        plan: SplitPlan,
        seed: int,
        on_fit: Callable[["TrialRunner", str], None],
    ) -> None:
        self.workers, self.problem, self.plan = workers, problem, plan
        self.seed, self.on_fit = seed, on_fit
        self.trials: list[Trial] = []
        self.warnings: list[str] = []
        self._running: set[Future[Fit]] = set()
        self._started: list[_Started] = []
        self._samples: dict[tuple[int, int], tuple[Indices, Floats]] = {}
        self._refusal: InputError | None = None

    def run(self, requests: Sequence[TrialRequest], end: float) -> list[Trial]:
        """Try each that there is time for. The very first is tried anyway: a model is needed."""
        before = list(self.trials)
        n_threads = self._threads(len(requests) * len(self.plan.splits))
        for request in requests:
            self._wait_until(self.workers.size - 1)
            left = (end - budget_clock()) / self._waves(len(self.plan.splits))
            expected = self.fold_seconds(request.pipeline, request.n_rows)
            is_needed = not self.trials and not self._started
            if is_needed or expected <= min(left, WORTH_CUTTING * request.fit_seconds):
                self._start(request, end, n_threads)
        self._wait_until(0)
        if not self.trials and self._refusal:
            raise self._refusal
        return [trial for trial in self.trials if trial not in before]

    def refit(self, weights: dict[Trial, float], end: float, refines: bool) -> list[Fit]:
        """One fit of each trial that learns from the held-out rows too.

        With `refines`, the refinable ones share the time that the others leave, by their weights.
        """
        left, task = max(end - budget_clock(), 0.0), self.problem.task
        number, n_threads, futures = len(self.plan.splits), self._threads(len(weights)), []
        growth = len(self.problem.y) / np.mean([len(s.training) for s in self.plan.splits])
        refined = {t: w for t, w in weights.items() if traits_of(t.pipeline, task).is_refinable}
        spare = left * self.workers.size - growth * sum(trial.fit_seconds for trial in weights)
        for trial in weights:
            # Cut shorter than its folds were, it would not be the model that they measured.
            longest = max(fit.fit_seconds for fit in trial.fits)
            seconds = max(left / self._waves(len(weights)), 1.5 * longest)
            pipeline = trial.settled
            if refines and trial in refined:
                usual, share = growth * trial.fit_seconds, weights[trial] / sum(refined.values())
                allowed = min(usual + max(spare, 0) * share, max(left, usual))
                effort = min(1 + (allowed / usual - 1) / REFINED_SHARE, MAX_EFFORT)
                pipeline = with_params(pipeline, effort=2 ** (int(2 * math.log2(effort)) / 2))
                seconds = max(seconds, 1.5 * allowed)
            fit_task = self._fit_task(pipeline, trial.n_rows, number, seconds, n_threads)
            futures.append(self._submit(fit_task))
        self._wait_until(0)
        return [future.result() for future in futures]

    def fold_seconds(self, pipeline: PipelineSpec, n_rows: int) -> float:
        """The declared cost of one fit, scaled by the most similar trial so far."""
        declared = self._declared(pipeline, n_rows)
        if not (like := self._most_like(pipeline)):
            return declared
        return declared * like.fit_seconds / self._declared(like.pipeline, like.n_rows) + (
            like.test_seconds
        )

    def affordable_rows(self, fits: Callable[[int], bool]) -> int:
        """The most rows, in steps of a tenth, for which `fits` holds. At worst, very few."""
        n_rows = self.plan.n_training
        fewest = max(500, 20 * len(self.problem.classes))
        while n_rows > fewest and not fits(n_rows):
            n_rows = int(n_rows * 0.9)
        return n_rows

    def rows_within(self, pipeline: PipelineSpec, fit_seconds: float) -> int:
        return self.affordable_rows(lambda rows: self.fold_seconds(pipeline, rows) <= fit_seconds)

    def _threads(self, n_jobs: int) -> int:
        """The threads that each of so many jobs can have."""
        workers = self.workers
        return 1 if workers.scheduler else workers.n_cores // min(max(n_jobs, 1), workers.size)

    def _start(self, request: TrialRequest, end: float, n_threads: int) -> None:
        pipeline, n_rows = request.pipeline, request.n_rows
        started, n_splits = _Started(pipeline, n_rows), len(self.plan.splits)
        self._started.append(started)
        like = self._most_like(pipeline)
        for number in range(n_splits):
            self._wait_until(self.workers.size - 1)
            seconds = (end - budget_clock()) / self._waves(n_splits - number)
            seconds = max(seconds - (like.test_seconds if like else 0.1 * seconds), 0.0)
            fit_task = self._fit_task(
                pipeline, n_rows, number, min(seconds, request.fit_seconds), n_threads
            )
            started.futures.append(self._submit(fit_task))

    def _fit_task(
        self, pipeline: PipelineSpec, n_rows: int, number: int, seconds: float, n_threads: int
    ) -> FitTask:
        """For the split of this number or, after the last one, for all rows."""
        if (n_rows, number) not in self._samples:
            self._samples[n_rows, number] = self._sample(n_rows, number)
        rows, sampling_weights = self._samples[n_rows, number]
        splits = self.plan.splits
        return FitTask(
            pipeline,
            rows,
            sampling_weights
            if self.problem.weighs_samples and n_rows < self.plan.n_training
            else None,
            splits[number].test if number < len(splits) else self.plan.rows[:1],
            (self.seed + number) % 2**32,
            seconds,
            n_threads if len(rows) >= THREADED_ROWS else 1,
            number,
        )

    def _sample(self, n_rows: int, number: int) -> tuple[Indices, Floats]:
        """Every split keeps the same share of a stratum, so that one bias suits them all."""
        strata, splits = self.problem.strata, self.plan.splits
        allowed = splits[number].training if number < len(splits) else np.arange(len(strata))
        if n_rows >= self.plan.n_training:
            return allowed, np.ones(0)
        most = len(strata) * n_rows // self.plan.n_training
        rows, sampling_weights = subsample(strata, most, np.random.default_rng([self.seed, number]))
        is_allowed = np.isin(rows, allowed, kind="table")
        return rows[is_allowed], sampling_weights[is_allowed]

    def _submit(self, fit_task: FitTask) -> Future[Fit]:
        future = self.workers.submit(run_fit_task, fit_task)
        self._running.add(future)
        return future

    def _wait_until(self, n_running: int) -> None:
        while len(self._running) > n_running:
            self._running = wait(self._running, return_when=FIRST_COMPLETED).not_done
            while self._started and self._is_done(self._started[0]):
                self._record(self._started.pop(0))
            if self._started:
                done = sum(future.done() for future in self._started[0].futures)
                name = describe(self._started[0].pipeline)
                self.on_fit(self, f"{name}: fold {done + 1} of {len(self.plan.splits)}")

    def _is_done(self, started: _Started) -> bool:
        return sum(future.done() for future in started.futures) == len(self.plan.splits)

    def _record(self, started: _Started) -> None:
        try:
            fits = [future.result() for future in started.futures]
        except InputError as error:
            self._refusal = error
            name = describe(started.pipeline)
            sentence = f"The search left out {name}. {error}"
            self.warnings.append(Notice("pipeline_left_out", sentence, pipeline=name))
            return
        self.trials = [trial for trial in self.trials if trial.pipeline != started.pipeline]
        self.trials.append(Trial(started.pipeline, started.n_rows, fits))
        self.on_fit(self, f"{describe(started.pipeline)}: done")

    def _most_like(self, pipeline: PipelineSpec) -> Trial | None:
        def likeness(trial: Trial) -> tuple[bool, bool, int, float]:
            is_duplicate = trial.pipeline.learner == pipeline.learner
            return trial.pipeline == pipeline, is_duplicate, trial.n_rows, trial.fit_seconds

        alike = [t for t in self.trials if t.pipeline.learner.name == pipeline.learner.name]
        return max(alike, key=likeness, default=None)

    def _declared(self, pipeline: PipelineSpec, n_rows: int) -> float:
        width, problem = self.workers.shared.width(pipeline), self.problem
        n_scores = len(problem.classes) if len(problem.classes) > 2 else 1
        return declared_seconds(pipeline, problem.task, n_rows, width, n_scores)

    def _waves(self, n_jobs: int) -> int:
        return math.ceil(n_jobs / self.workers.size)
