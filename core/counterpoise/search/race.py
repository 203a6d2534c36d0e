"""The search: try many pipelines on a sample, give the useful ones more rows, then tune them."""

import math
import time

import numpy as np

from counterpoise.method import PipelineSpec
from counterpoise.search.blending import Blender, Choice
from counterpoise.search.pipeline import is_resampled
from counterpoise.search.runner import Runner
from counterpoise.search.tuning import vary
from counterpoise.types import Floats

# Of the time: what the opening should take on a sample, and what it may take at most.
OPENING_SHARE, LONGEST_OPENING = 0.25, 0.35
MIN_OPENING_ROWS = 2_000
# With time for this many candidates on all rows, a round on a sample would be a waste.
N_ESSENTIAL = 6
# The trials whose cost decides how many rows the next round has.
N_LEADERS = 3
VARIANTS_A_ROUND = 4
# Tuning ends after this many rounds in a row that take less than this share off the loss.
PATIENCE, LEAST_GAIN = 2, 0.005
# In standard errors: with less skill than this, tuning would only chase noise.
LEAST_SKILL = 3.0


class Race:
    """Leaves its results in `runner.trials`, by the moment `end`."""

    def __init__(self, runner: Runner, blender: Blender, end: float) -> None:
        self.runner, self.blender, self.end = runner, blender, end
        self.all_rows = runner.plan.n_training

    def run(self, candidates: list[PipelineSpec]) -> None:
        n_rows = self._open(candidates)
        while n_rows < self.all_rows and (grown := self._grow(n_rows)):
            n_rows = grown
        self._tune()

    @property
    def _left(self) -> float:
        return self.end - time.monotonic()

    def _open(self, candidates: list[PipelineSpec]) -> int:
        """Try the candidates in their order, and say on how many rows."""
        allowed = OPENING_SHARE * self._left
        n_rows = self.runner.affordable_rows(lambda rows: self._cost(candidates, rows) <= allowed)
        n_rows = max(n_rows, MIN_OPENING_ROWS)
        end = self.end - (1 - LONGEST_OPENING) * self._left
        is_affordable = self._cost(candidates[:N_ESSENTIAL], self.all_rows) <= 0.6 * self._left
        if is_affordable or 2 * n_rows >= self.all_rows:
            n_rows, end = self.all_rows, self.end
        longest = (end - time.monotonic()) / min(len(candidates), 3)
        self.runner.run([(pipeline, n_rows) for pipeline in candidates], end, longest)
        return n_rows

    def _grow(self, n_rows: int) -> int | None:
        """Refit the contenders on more rows, and say on how many."""
        contenders = self._contenders()
        leaders, left = contenders[:N_LEADERS], self._left
        reach = self.runner.affordable_rows(lambda rows: self._cost(leaders, rows) <= 0.8 * left)
        end = self.end
        if reach > 12 * n_rows and self._cost(contenders, reach) > 0.8 * left:
            reach, end = int(math.sqrt(reach * n_rows)), self.end - 0.7 * left
        if reach < min(1.5 * n_rows, self.all_rows):
            return None
        n_threads = self.runner.threads(len(contenders) * len(self.runner.plan.splits))
        requests = [(pipeline, reach) for pipeline in contenders]
        return reach if self.runner.run(requests, end, n_threads=n_threads) else None

    def _contenders(self) -> list[PipelineSpec]:
        """The members by weight. Boosting gains most from rows, so it comes second at worst."""
        trials = sorted(
            self.runner.trials, key=lambda t: -self.blender.merit(self.blender.alone(t))
        )
        ranked = self.blender.choose(trials).members
        bests = {t.pipeline.learner.name: t for t in reversed([*ranked, *trials])}
        booster = [bests["gradient_boosting"]] if "gradient_boosting" in bests else []
        others = [trial for trial in trials if trial in bests.values()]
        chosen = dict.fromkeys([ranked[0], *booster, *ranked, *others[:N_LEADERS]])
        return [trial.pipeline for trial in chosen]

    def _tune(self) -> None:
        rng, tried = np.random.default_rng(self.runner.seed), []
        least_loss, n_stale = np.inf, 0
        while n_stale < PATIENCE and self._left > 0:
            choice = self.blender.choose(self.runner.trials)
            losses = self.blender.losses(choice)
            n_stale = 0 if losses.sum() < least_loss * (1 - LEAST_GAIN) else n_stale + 1
            least_loss = min(least_loss, losses.sum())
            if n_stale == PATIENCE or not self._has_skill(choice, losses):
                return
            tried += [trial.pipeline for trial in self.runner.trials]
            if not self.runner.run(self._variants(choice, tried, rng), self.end):
                return

    def _variants(
        self, choice: Choice, tried: list[PipelineSpec], rng: np.random.Generator
    ) -> list[tuple[PipelineSpec, int]]:
        parents = [trial for trial in choice.members if not is_resampled(trial.pipeline)]
        parents = parents or choice.members
        shares = np.array([choice.share(trial) for trial in parents])
        variants: list[tuple[PipelineSpec, int]] = []
        for at in rng.choice(len(parents), 5 * VARIANTS_A_ROUND, p=shares / shares.sum()):
            variant = vary(parents[at].pipeline, self.runner.objective.task, rng)
            if variant not in tried and len(variants) < VARIANTS_A_ROUND:
                variants.append((variant, parents[at].n_rows))
                tried.append(variant)
        return variants

    def _has_skill(self, choice: Choice, losses: Floats) -> bool:
        predictions, weights = choice.predict(), self.runner.plan.weights
        blind = np.tile(np.average(predictions, axis=0, weights=weights), (len(weights), 1))
        gains = (
            self.runner.objective.losses(self.blender.y, blind) * weights / weights.sum() - losses
        )
        return bool(gains.sum() > LEAST_SKILL * gains.std() * math.sqrt(len(gains)))

    def _cost(self, pipelines: list[PipelineSpec], n_rows: int) -> float:
        """The seconds that trials of all these should take."""
        runner, n_splits = self.runner, len(self.runner.plan.splits)
        each = [runner.fold_seconds(pipeline, n_rows) for pipeline in pipelines]
        longest = runner.seconds(pipelines[int(np.argmax(each))], n_rows)
        return max(sum(each) * n_splits / runner.workers.size, longest)
