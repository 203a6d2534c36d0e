"""What a trial becomes in the model, and what that costs to score."""

from dataclasses import dataclass

from counterpoise.learners.forests.truncation import truncate_forest
from counterpoise.scoring import Average, Predictor
from counterpoise.search.pipeline import traits_of
from counterpoise.search.trials import Trial
from counterpoise.types import Task

# A fit on all rows is about this much larger than a fold's.
REFIT_SIZE = 1.2


@dataclass(frozen=True)
class RefitStrategy:
    """A member is the mean of its fold models or, with `refits_all`, one fit on all rows."""

    task: Task
    refits_all: bool

    def refits(self, trial: Trial) -> bool:
        traits = traits_of(trial.pipeline, self.task)
        # Each fold's neighbours are mostly the same rows, which one fit would search only once.
        is_repetitive = traits.keeps_rows and len(trial.fits) > 1
        return self.refits_all or is_repetitive or traits.is_refinable

    def mean_of_folds(self, trial: Trial) -> Predictor:
        parts = [fit.predictor for fit in trial.fits]
        if (share := self._share_kept(trial)) < 1:
            parts = [truncate_forest(part, share) for part in parts]
        return parts[0] if len(parts) == 1 else Average(tuple(parts))

    def scoring_us(self, trial: Trial) -> float:
        n_fits = REFIT_SIZE if self.refits(trial) else len(trial.fits) * self._share_kept(trial)
        return trial.scoring_us * n_fits

    def _share_kept(self, trial: Trial) -> float:
        """The folds' forests keep one forest's worth of trees, which each was tested with."""
        return 1 / len(trial.fits) if traits_of(trial.pipeline, self.task).is_forest else 1.0
