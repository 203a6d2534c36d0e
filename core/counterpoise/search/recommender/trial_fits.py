"""Cross-validation of a few pipelines on a sample, sized by the table and not by the clock."""

import numpy as np

from counterpoise import profile
from counterpoise.compiling import budget_clock
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.notices import code_of
from counterpoise.search.categories import with_categories
from counterpoise.search.parallel import Workers
from counterpoise.search.pipeline import is_resampled
from counterpoise.search.recommender.trial_scores import HeldOutTargets
from counterpoise.search.regression.problem import RegressionProblem
from counterpoise.search.request import problem_for
from counterpoise.search.runner import TrialRequest, TrialRunner
from counterpoise.search.specs import TrainSpec
from counterpoise.search.text import TextStacking
from counterpoise.search.trials import Data
from counterpoise.tables import Encoder, Table
from counterpoise.types import Floats, Progress, no_progress
from counterpoise.validation import SplitPlan, Structure

N_FOLDS = 3
HELD_OUT_ROWS = 4_000
# What a pipeline's folds learn from together. Wide tables and many classes get fewer rows.
MOST_ROWS, LEAST_ROWS, MOST_CELLS = 4_500, 1_500, 135_000
# The profile of a larger table takes longer anyway, so its trials may grow by up to this factor.
LARGE_TABLE, MOST_GROWTH = 200_000, 3.0
# By the catalogue's costs, what all fits may take. Only very many classes exceed it.
DECLARED_SECONDS = 15.0
# With more features than this, only one pipeline of each learner is tried.
WIDE_TABLE = 200
# By the clock, for an overloaded machine.
MOST_SECONDS = 45.0
# Free text is scored as by a search with this budget, which gives it about two seconds.
TEXT_BUDGET_S = 15.0


class TrialFits:
    """A table as a search would read it, and the folds on which pipelines are tried.

    Raises an `InputError` for a table that no model could be trained and tested on.

    Attributes
    ----------
    held_out : HeldOutTargets
        The rows that `run` predicts.
    """

    def __init__(
        self, table: Table, spec: TrainSpec, structure: Structure, encoder: Encoder
    ) -> None:
        self.problem = problem = problem_for(table, spec)
        self.seed, rng = spec.seed, np.random.default_rng(spec.seed)
        self.plan = plan = SplitPlan.make(structure, problem.labels, N_FOLDS, rng, HELD_OUT_ROWS)
        frame = table.frame if len(problem.rows) == table.n_rows else table.frame[problem.rows]
        self.data = Data.of(encoder, frame, problem, structure)
        self.text = TextStacking(
            self.data, plan, spec.model_copy(update={"time_budget_s": TEXT_BUDGET_S})
        )
        self.held_out = HeldOutTargets(
            problem.y[plan.rows], plan.weights, problem.positive, plan.groups
        )

    @property
    def n_rows(self) -> int:
        """The rows that one fit learns from."""
        n_scores = self.data.n_classes if self.data.n_classes > 2 else 1
        affordable = MOST_CELLS / (self.text.X.shape[1] * n_scores**0.7)
        growth = np.clip(len(self.data.y) / LARGE_TABLE, 1, MOST_GROWTH)
        n_rows = int(growth * np.clip(affordable, LEAST_ROWS, MOST_ROWS)) // len(self.plan.splits)
        return min(n_rows, self.plan.n_training)

    def measures(self) -> dict[str, float]:
        """The table's quick measures. The rare values of a numeric target count as a class."""
        y = self.data.y
        if isinstance(self.problem, RegressionProblem):
            y = self.problem.relevance.is_rare(y).astype(np.intp)
        return profile.quick_measures(self.text.X, y, self.text.categorical)

    def adapted(self, pipelines: list[PipelineSpec]) -> list[PipelineSpec]:
        """The pipelines as a search would run them here, then the learners that it adds."""
        X, categorical, task = self.text.X, self.text.categorical, self.problem.task
        same, added = list[PipelineSpec](), []
        for found in self.text.candidates(with_categories(pipelines, X, categorical, task)):
            if len(same) < len(pipelines) and _extends(found, pipelines[len(same)]):
                same.append(found)
            elif not is_resampled(found):
                added.append(found)
        return [*same, *added]

    def run(
        self, pipelines: dict[int, PipelineSpec], progress: Progress = no_progress
    ) -> dict[int, Floats]:
        """By the same keys, the held-out predictions of those that could be fitted to the end."""

        def report(runner: TrialRunner, message: str) -> None:
            progress(len(runner.trials) / len(requests), f"Trying {message}")

        with Workers(self.data) as workers:
            runner = TrialRunner(workers, self.problem, self.plan, self.seed, report)
            requests = self._affordable(runner, list(pipelines.values()))
            try:
                trials = runner.run(requests, budget_clock() + MOST_SECONDS)
            except InputError:
                return {}
        return {
            at: trial.predictions
            for at, pipeline in pipelines.items()
            for trial in trials
            if trial.pipeline == pipeline
            and not any(code_of(w) == "fit_stopped" for fit in trial.fits for w in fit.warnings)
        }

    def _affordable(self, runner: TrialRunner, pipelines: list[PipelineSpec]) -> list[TrialRequest]:
        """One pipeline of each learner comes before a second of any."""
        costs = [runner.fold_seconds(one, self.n_rows) * len(self.plan.splits) for one in pipelines]
        names = [pipeline.learner.name for pipeline in pipelines]
        repeats = [names[:at].count(name) for at, name in enumerate(names)]
        requests, left = [], DECLARED_SECONDS
        for at in np.lexsort((costs, repeats)):
            if costs[at] <= left and not (repeats[at] and self.text.X.shape[1] > WIDE_TABLE):
                requests.append(TrialRequest(pipelines[at], self.n_rows))
                left -= costs[at]
        return requests


def _extends(pipeline: PipelineSpec, other: PipelineSpec) -> bool:
    """Whether it is the other pipeline, with at most some further settings."""
    is_alike = pipeline.resampler == other.resampler and pipeline.learner.name == other.learner.name
    return is_alike and other.learner.params.items() <= pipeline.learner.params.items()
