"""Choose the model's members from the trials, and predict each row without its own help."""

from dataclasses import dataclass

import numpy as np

from counterpoise.decision import LOWER_IS_BETTER
from counterpoise.search.members import RefitStrategy
from counterpoise.search.problem import LearningProblem, Stack
from counterpoise.search.trials import Trial
from counterpoise.types import Floats, Indices
from counterpoise.validation.plan import SplitPlan

DEFAULT_SCORING_US = 200.0
# A member with a smaller share costs more in scoring than it adds.
LEAST_SHARE = 0.04


@dataclass(frozen=True)
class BlendChoice:
    """The members, the heaviest first."""

    members: list[Trial]
    stack: Stack

    def predict(self, rows: Indices | slice = slice(None)) -> Floats:
        return self.stack.apply([member.predictions[rows] for member in self.members])

    def share(self, trial: Trial) -> float:
        if trial not in self.members:
            return 0.0
        weights = self.stack.weights + 1e-12
        return float(weights[self.members.index(trial)] / weights.sum())


class Blender:
    def __init__(
        self,
        problem: LearningProblem,
        plan: SplitPlan,
        refit_strategy: RefitStrategy,
        *,
        blends: bool,
        max_scoring_us: float | None,
    ) -> None:
        self.problem, self.plan, self.y = problem, plan, problem.y[plan.rows]
        self.blends, self.scoring_us = blends, refit_strategy.scoring_us
        self.max_scoring_us = max_scoring_us or (DEFAULT_SCORING_US if blends else np.inf)
        self._alone: dict[Trial, Floats] = {}

    def choose(self, trials: list[Trial], rows: Indices | slice = slice(None)) -> BlendChoice:
        """The best blend, or single trial, as these of the held-out rows see it."""
        quick = [trial for trial in trials if self.scoring_us(trial) <= self.max_scoring_us]
        members = quick or [min(trials, key=self.scoring_us)]
        if not self.blends and len(members) > 1:
            members = [max(members, key=lambda trial: self.signed_score(self.alone(trial), rows))]
        while True:
            choice = self._stacked(members, rows)
            if len(members := self._trimmed(choice)) == len(choice.members):
                return choice

    def cross_fit(self, trials: list[Trial]) -> Floats:
        """Each part's predictions, by members and a stack that the other parts chose."""
        predictions = np.empty_like(trials[0].predictions)
        for part in np.unique(self.plan.fold_ids):
            own, others = (np.flatnonzero((self.plan.fold_ids == part) == side) for side in (1, 0))
            if len(others):
                predictions[own] = self.choose(trials, others).predict(own)
            else:
                predictions[own] = trials[0].predictions
        return predictions

    def alone(self, trial: Trial) -> Floats:
        """A trial's predictions after a calibration of its own."""
        if trial not in self._alone:
            is_ranked = self.problem.metric in ("average_precision", "roc_auc")
            needs_none = is_ranked and trial.predictions.shape[1] == 2
            self._alone[trial] = (
                trial.predictions if needs_none else self._stacked([trial], slice(None)).predict()
            )
        return self._alone[trial]

    def signed_score(self, predictions: Floats, rows: Indices | slice = slice(None)) -> float:
        """The metric, signed so that higher is better."""
        value = self.problem.score(self.y[rows], predictions[rows], self.plan.weights[rows])
        if np.isnan(value):
            return -np.inf
        return -value if self.problem.metric in LOWER_IS_BETTER else value

    def losses(self, choice: BlendChoice) -> Floats:
        """Each held-out row's part of the mean loss."""
        shares = self.plan.weights / self.plan.weights.sum()
        return self.problem.losses(self.y, choice.predict()) * shares

    def _stacked(self, members: list[Trial], rows: Indices | slice) -> BlendChoice:
        predictions = [member.predictions[rows] for member in members]
        stack = self.problem.fit_stack(predictions, self.y[rows], self.plan.weights[rows])
        order = np.argsort(-stack.weights, kind="stable")
        ordered = Stack(stack.task, stack.weights[order], stack.bias, stack.calibration)
        return BlendChoice([members[at] for at in order], ordered)

    def _trimmed(self, choice: BlendChoice) -> list[Trial]:
        """Without the slight members, and those that give least for their scoring time."""
        first, *others = choice.members
        kept = [first, *(trial for trial in others if choice.share(trial) >= LEAST_SHARE)]
        while len(kept) > 1 and sum(map(self.scoring_us, kept)) > self.max_scoring_us:
            kept.remove(min(kept, key=lambda t: choice.share(t) ** 2 / (self.scoring_us(t) + 1e-9)))
        return kept
