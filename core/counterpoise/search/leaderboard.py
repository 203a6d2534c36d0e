"""Show the trials, and say what resampling gained."""

import math

import numpy as np
from scipy.special import stdtrit

from counterpoise.decision import LOWER_IS_BETTER, Estimate
from counterpoise.search.blending import BlendChoice, Blender
from counterpoise.search.pipeline import is_resampled, without_resampling
from counterpoise.search.results import Entry
from counterpoise.search.trials import Trial
from counterpoise.search.views import pipeline_names
from counterpoise.validation.folds import stratified_folds
from counterpoise.wording import figure

JACKKNIFE_PARTS = 10


class Leaderboard:
    """Hears of every trial, including those that a later one on more rows replaces."""

    def __init__(self, blender: Blender) -> None:
        self.blender = blender
        self._merits: dict[Trial, float] = {}
        self._gains: dict[str, Estimate] = {}

    def update(self, trials: list[Trial]) -> bool:
        """Whether any of these is new."""
        new = [trial for trial in trials if trial not in self._merits]
        self._merits = {
            trial: self.blender.signed_score(self.blender.alone(trial))
            if trial in new
            else self._merits[trial]
            for trial in trials
        }
        for trial in filter(lambda trial: is_resampled(trial.pipeline), trials):
            plain = without_resampling(trial.pipeline)
            for twin in trials:
                is_pair = twin.pipeline == plain and twin.n_rows == trial.n_rows
                if is_pair and (trial in new or twin in new):
                    self._gains[trial.pipeline.model_dump_json()] = self._gain(trial, twin)
        return bool(new)

    def entries(self, choice: BlendChoice | None = None) -> list[Entry]:
        """The best first."""
        sign = -1 if self.blender.problem.metric in LOWER_IS_BETTER else 1
        names = pipeline_names([trial.pipeline for trial in self._merits])
        ranked = sorted(zip(names, self._merits.items(), strict=True), key=lambda item: -item[1][1])
        return [
            Entry(
                name=name,
                **dict(trial.pipeline),
                score=sign * signed_score if math.isfinite(signed_score) else None,
                weight=choice.share(trial) if choice else 0.0,
                n_rows=trial.n_rows,
                seconds=sum(fit.fit_seconds + fit.test_seconds for fit in trial.fits),
                scoring_us=self.blender.scoring_us(trial),
                resampling_gain=self._gains.get(trial.pipeline.model_dump_json()),
            )
            for name, (trial, signed_score) in ranked
        ]

    def findings(self) -> list[str]:
        """What the best of the resampled pipelines says about resampling."""
        unchanged: list[str] = []
        for entry in self.entries():
            gain = entry.resampling_gain
            if gain is None or gain.value is None or gain.low is None or gain.high is None:
                continue
            if gain.value == 0:
                # As when a cleaner finds no row to drop. Another resampler has more to tell.
                unchanged.append(
                    "Resampling made no difference, so a tuned threshold is enough: "
                    f"{entry.learner.name} had the same {self.blender.problem.metric} with "
                    f"{entry.resampler.name} as without."
                )
                continue
            verdict = "made no clear difference, so a tuned threshold is enough"
            if gain.low > 0:
                verdict = "helped"
            elif gain.high < 0:
                verdict = "hurt, so a tuned threshold alone is better"
            return [
                f"Resampling {verdict}: with {entry.resampler.name}, {entry.learner.name} did "
                f"{figure(abs(gain.value), 2)} {'worse' if gain.value < 0 else 'better'} in "
                f"{self.blender.problem.metric} (95% interval of the gain: "
                f"{figure(gain.low, 2)} to {figure(gain.high, 2)})."
            ]
        return unchanged[:1]

    def _gain(self, trial: Trial, twin: Trial) -> Estimate:
        """The paired difference, with an interval from leaving out each tenth of the rows."""
        blender, plan = self.blender, self.blender.plan
        value = self._merits[trial] - self._merits[twin]
        strata, rng = blender.problem.strata[plan.rows], np.random.default_rng(0)
        parts = stratified_folds(strata, JACKKNIFE_PARTS, rng, plan.groups)
        rests = (np.flatnonzero(parts != part) for part in np.unique(parts))
        gains = [
            blender.signed_score(blender.alone(trial), rows)
            - blender.signed_score(blender.alone(twin), rows)
            for rows in rests
            if len(rows)
        ]
        if len(gains) < 2 or not np.isfinite([value, *gains]).all():
            known = value if math.isfinite(value) else None
            return Estimate(value=known, reason="Too few rare rows were held out for an interval.")
        freedom = len(gains) - 1
        reach = float(stdtrit(freedom, 0.975) * np.std(gains) * math.sqrt(freedom))
        return Estimate(value=value, low=value - reach, high=value + reach)
