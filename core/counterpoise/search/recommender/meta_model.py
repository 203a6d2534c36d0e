"""Meta-learning: how a grid of pipelines did on many tables, and what that predicts for another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np
from pydantic import BaseModel

from counterpoise.method import PipelineSpec
from counterpoise.search.recommender.trial_scores import TrialScores
from counterpoise.types import Floats, Task

PENALTY = 100.0
# In standard deviations. A table unlike all known ones counts as being at their edge.
FARTHEST = 2.5
# Correlations between pipelines rest on few tables, so they lose this share.
SHRINKAGE = 0.2
# A trial's error: this much of its sampling variance, and of the variance between tables.
SAMPLING_ERROR, OWN_ERROR = 0.6, 0.05
LEAST_MERIT = 0.05


class MetaExample(BaseModel):
    """A table's quick measures, and each pipeline's score on unseen rows as a share of the best."""

    family: str
    measures: list[float]
    scores: list[float]


class MetaDataset(BaseModel):
    """The tables of one task. `tried` and `baseline` are positions in `pipelines`."""

    task: Task
    credit: str = ""
    measures: list[str]
    pipelines: list[PipelineSpec]
    tried: list[int]
    baseline: int
    cases: list[MetaExample]

    @property
    def trials(self) -> dict[int, PipelineSpec]:
        """The pipelines to try, by position."""
        return {at: self.pipelines[at] for at in self.tried}


@dataclass(frozen=True)
class MetaModel:
    """A Gaussian model of each pipeline's lead over the others.

    Its mean is a ridge regression on a table's measures. Its covariance says which pipelines do
    well together, so that the trial of one also tells of those that were not tried.
    """

    meta_dataset: MetaDataset
    centre: Floats
    spread: Floats
    means: Floats
    slopes: Floats
    covariance: Floats

    @classmethod
    def fit(cls, meta_dataset: MetaDataset) -> Self:
        weights = family_weights([case.family for case in meta_dataset.cases])
        measures = np.array([case.measures for case in meta_dataset.cases])
        scores = np.array([case.scores for case in meta_dataset.cases])
        leads = scores - scores.mean(axis=1, keepdims=True)
        centre = np.average(measures, axis=0, weights=weights)
        spread = np.sqrt(np.average((measures - centre) ** 2, axis=0, weights=weights)) + 1e-9
        places = np.clip((measures - centre) / spread, -FARTHEST, FARTHEST)
        means = np.average(leads, axis=0, weights=weights)
        normal = places.T @ (places * weights[:, None]) + PENALTY * np.eye(len(centre))
        ridge = np.linalg.solve(normal, places.T * weights)
        slopes = ridge @ (leads - means)
        # The errors that the regression would make on each table without having seen it.
        leverages = np.sum(places * ridge.T, axis=1, keepdims=True)
        errors = (leads - means - places @ slopes) / (1 - leverages)
        covariance = errors.T * weights @ errors / weights.sum()
        covariance *= 1 - SHRINKAGE * (1 - np.eye(len(means)))
        return cls(meta_dataset, centre, spread, means, slopes, covariance)

    def with_pipelines(self, pipelines: list[PipelineSpec]) -> Self:
        """The same forecasts under other settings, and any further pipelines as ones to try.

        Those are added only to tables that they suit, so they start level with the best.
        """
        known, n_new = self.meta_dataset, len(pipelines) - len(self.means)
        tried = [*range(len(self.means), len(pipelines)), *known.tried]
        covariance = np.eye(len(pipelines)) * self.covariance.diagonal().mean()
        covariance[: len(self.means), : len(self.means)] = self.covariance
        return replace(
            self,
            meta_dataset=known.model_copy(update={"pipelines": pipelines, "tried": tried}),
            means=np.append(self.means, np.full(n_new, self.means.max())),
            slopes=np.pad(self.slopes, [(0, 0), (0, n_new)]),
            covariance=covariance,
        )

    def place(self, measures: dict[str, float]) -> Floats:
        """How far above usual each measure is."""
        values = np.array([measures[name] for name in self.meta_dataset.measures])
        return np.clip((values - self.centre) / self.spread, -FARTHEST, FARTHEST)

    def expect(
        self,
        measures: dict[str, float],
        tried: Sequence[int] = (),
        trial_scores: TrialScores | None = None,
    ) -> Floats:
        """Each pipeline's merit on unseen rows, as a share of the best expected one.

        `trial_scores` is that of the pipelines at the positions `tried`.
        """
        leads = self.means + self.place(measures) @ self.slopes
        if trial_scores is not None:
            among = self.covariance[np.ix_(tried, tried)]
            errors = SAMPLING_ERROR * trial_scores.variances + OWN_ERROR * among.diagonal()
            # The large constant leaves the trials' common level free: only differences count.
            total = among + np.diag(errors) + 100.0
            surprises = np.linalg.solve(total, trial_scores.merits - leads[list(tried)])
            leads = leads + self.covariance[:, tried] @ surprises
            # The first pick is always one of those to try. Others could claim a gain that a perfect
            # score leaves no room for.
            others = np.setdiff1d(np.arange(len(leads)), self.meta_dataset.tried)
            leads[others] = np.minimum(leads[others], leads[self.meta_dataset.tried].max() - 0.001)
        return np.maximum(1 + leads - leads.max(), LEAST_MERIT)


def family_weights(families: list[str]) -> Floats:
    """Tables of one family share rows, so together they count as one."""
    return 1 / np.array([families.count(name) for name in families])


@cache
def shipped_meta_model(task: Task) -> MetaModel:
    stored = files("counterpoise.search.recommender").joinpath(f"{task}.json").read_bytes()
    return MetaModel.fit(MetaDataset.model_validate_json(stored))
