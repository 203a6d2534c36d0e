"""The search: try many pipelines on a sample, give the useful ones more rows, then tune them."""

import math
from itertools import repeat

import numpy as np

from counterpoise.compiling import budget_clock
from counterpoise.method import PipelineSpec
from counterpoise.search.blending import BlendChoice, Blender
from counterpoise.search.pipeline import is_resampled, traits_of
from counterpoise.search.runner import TrialRequest, TrialRunner
from counterpoise.search.trials import Trial
from counterpoise.search.tuning import spelt_out, vary
from counterpoise.types import Floats

# Of the time: what the opening should take on a sample, and what it may take at most.
OPENING_SHARE, LONGEST_OPENING = 0.25, 0.35
MIN_OPENING_ROWS = 2_000
# With time for this many candidates on all rows, a round on a sample would be a waste.
N_ESSENTIAL = 7
# Kept back for a last fit that is refined: so many fits' time, up to this share.
REFINING_FITS, REFINING_SHARE = 12, 0.25
N_CONTENDERS, BOOSTER_SHARE = 6, 0.3
VARIANTS_A_ROUND = 4
# A round of tuning is idle unless it takes this share off the loss, and this many of its standard
# errors. Smaller gains on the held-out rows do not show on new ones.
LEAST_GAIN, LEAST_GAIN_IN_ERRORS = 0.005, 0.25
# In standard errors: with less skill than this, tuning would only chase noise.
LEAST_SKILL = 3.0


class PipelineSearch:
    """Leaves its results in `runner.trials`, by the moment `end`."""

    def __init__(self, runner: TrialRunner, blender: Blender, end: float) -> None:
        self.runner, self.blender, self.end = runner, blender, end
        self.all_rows, self.task = runner.plan.n_training, runner.problem.task

    def run(self, candidates: list[PipelineSpec]) -> None:
        self._open(candidates)
        while self._grow():
            pass
        self._tune()

    @property
    def _left(self) -> float:
        return self.end - budget_clock()

    def _open(self, candidates: list[PipelineSpec]) -> None:
        essential, first_share = candidates[:N_ESSENTIAL], 1 / min(len(candidates), 5)
        if traits_of(candidates[0], self.task).is_refinable:
            # It is first for being the best, and a sample would hide that.
            essential, first_share = candidates[:1], 1.0
            cost = self.runner.fold_seconds(candidates[0], self.all_rows)
            self.end -= min(REFINING_FITS * cost, REFINING_SHARE * self._left)
        allowed = OPENING_SHARE * self._left
        n_rows = self.runner.affordable_rows(lambda rows: self._cost(candidates, rows) <= allowed)
        n_rows = max(n_rows, MIN_OPENING_ROWS)
        end = self.end - (1 - LONGEST_OPENING) * self._left
        is_affordable = self._cost(essential, self.all_rows) <= 0.6 * self._left
        if is_affordable or 2 * n_rows >= self.all_rows:
            n_rows, end = self.all_rows, self.end
        shares = [first_share, *[1 / min(len(candidates), 5)] * (len(candidates) - 1)]
        limits = (self._fit_seconds(share, end - budget_clock()) for share in shares)
        self.runner.run(list(map(TrialRequest, candidates, repeat(n_rows), limits)), end)

    def _grow(self) -> bool:
        """Share the time among the contenders, each of which takes the rows that it can afford."""
        runner, shares = self.runner, self._contenders()
        if self._left <= 0 or all(trial.n_rows >= self.all_rows for trial in shares):
            return False
        leader, left = next(iter(shares)), self._left
        # Far from the last round's rows, the shares are worth checking on the way.
        if runner.rows_within(leader.pipeline, self._fit_seconds(0.3, left)) > 12 * leader.n_rows:
            left *= 0.25
        requests, unspent, waiting = {}, 1.0, dict(shares)
        # Those that have all rows soonest go first, and leave the rest of their share.
        for trial in sorted(
            shares, key=lambda t: self._cost([t.pipeline], self.all_rows) / shares[t]
        ):
            share = unspent * shares[trial] / sum(waiting.values())
            del waiting[trial]
            limit = self._fit_seconds(share, left)
            n_rows = runner.rows_within(trial.pipeline, 0.75 * limit)
            if n_rows > trial.n_rows and n_rows >= min(1.5 * trial.n_rows, self.all_rows):
                requests[trial] = TrialRequest(trial.pipeline, n_rows, 1.3 * limit)
                unspent -= min(self._cost([trial.pipeline], n_rows) / 0.75 / left, share)
        return bool(runner.run([requests[t] for t in shares if t in requests], self.end))

    def _contenders(self) -> dict[Trial, float]:
        """The leading members and their shares. Boosting gains most from rows, so it is one."""
        choice = self.blender.choose(self.runner.trials)
        shares = {trial: choice.share(trial) for trial in choice.members[:N_CONTENDERS]}
        boosters = [
            t for t in self.runner.trials if traits_of(t.pipeline, self.task).gains_from_rows
        ]
        if boosters:
            best = max(
                boosters, key=lambda trial: self.blender.signed_score(self.blender.alone(trial))
            )
            shares[best] = max(shares.get(best, 0.0), BOOSTER_SHARE)
        return dict(sorted(shares.items(), key=lambda item: -item[1]))

    def _tune(self) -> None:
        rng, tried = np.random.default_rng(self.runner.seed), []
        least_loss, n_idle = np.inf, 0
        while self._left > 0:
            choice = self.blender.choose(self.runner.trials)
            losses = self.blender.losses(choice)
            needed = max(LEAST_GAIN * losses.sum(), LEAST_GAIN_IN_ERRORS * _error_of_sum(losses))
            n_idle = 0 if least_loss - losses.sum() > needed else n_idle + 1
            least_loss = min(least_loss, losses.sum())
            if n_idle == self.runner.problem.patience or not self._has_skill(choice, losses):
                return
            tried += [spelt_out(trial.pipeline, self.task) for trial in self.runner.trials]
            if not self.runner.run(self._variants(choice, tried, rng), self.end):
                return

    def _variants(
        self, choice: BlendChoice, tried: list[PipelineSpec], rng: np.random.Generator
    ) -> list[TrialRequest]:
        parents = [trial for trial in choice.members if not is_resampled(trial.pipeline)]
        parents = parents or choice.members
        shares = np.array([choice.share(trial) for trial in parents])
        variants: list[TrialRequest] = []
        for at in rng.choice(len(parents), 5 * VARIANTS_A_ROUND, p=shares / shares.sum()):
            variant = vary(parents[at].pipeline, self.task, rng)
            spelt = spelt_out(variant, self.task)
            if spelt not in tried and len(variants) < VARIANTS_A_ROUND:
                variants.append(TrialRequest(variant, parents[at].n_rows))
                tried.append(spelt)
        return variants

    def _has_skill(self, choice: BlendChoice, losses: Floats) -> bool:
        predictions, weights = choice.predict(), self.runner.plan.weights
        blind = np.tile(np.average(predictions, axis=0, weights=weights), (len(weights), 1))
        gains = self.runner.problem.losses(self.blender.y, blind) * weights / weights.sum() - losses
        return bool(gains.sum() > LEAST_SKILL * _error_of_sum(gains))

    def _cost(self, pipelines: list[PipelineSpec], n_rows: int) -> float:
        """The seconds that trials of all these should take, with every worker busy."""
        each = sum(self.runner.fold_seconds(pipeline, n_rows) for pipeline in pipelines)
        return each * len(self.runner.plan.splits) / self.runner.workers.size

    def _fit_seconds(self, share: float, seconds: float) -> float:
        """What one fit may take when its trial has this share of all workers for so long."""
        return seconds * min(share * self.runner.workers.size / len(self.runner.plan.splits), 1.0)


def _error_of_sum(parts: Floats) -> float:
    return float(parts.std()) * math.sqrt(len(parts))
