"""How a grid of pipelines did on many tables, and what that predicts for another table."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Self

import numpy as np
from pydantic import BaseModel

from counterpoise.method import PipelineSpec
from counterpoise.types import Floats

PENALTY = 30.0
# In standard deviations. A table beyond all experience counts as being at its edge.
FARTHEST = 2.5
# Tables of one family share rows, so together they count as this many at most.
FAMILY_WEIGHT, GENERATED_WEIGHT = 1.5, 8.0


class Case(BaseModel):
    """A table's quick measures, and each pipeline's average precision as a share of the best."""

    family: str
    measures: list[float]
    scores: list[float]


class Experience(BaseModel):
    """`baseline` is the position of SMOTE with a random forest."""

    measures: list[str]
    pipelines: list[PipelineSpec]
    baseline: int
    cases: list[Case]


@dataclass(frozen=True)
class Forecaster:
    """A ridge regression of each pipeline's lead over the others on the measures."""

    experience: Experience
    centre: Floats
    spread: Floats
    means: Floats
    slopes: Floats
    scores: Floats
    weights: Floats

    @classmethod
    def fit(cls, experience: Experience) -> Self:
        cases = experience.cases
        families = [case.family for case in cases]
        most = [GENERATED_WEIGHT if name == "generated" else FAMILY_WEIGHT for name in families]
        weights = np.minimum(np.divide(most, [families.count(name) for name in families]), 1.0)
        measures, scores = (
            np.array([c.measures for c in cases]),
            np.array([c.scores for c in cases]),
        )
        centre = np.average(measures, axis=0, weights=weights)
        spread = np.sqrt(np.average((measures - centre) ** 2, axis=0, weights=weights)) + 1e-9
        places = np.clip((measures - centre) / spread, -FARTHEST, FARTHEST)
        means = np.average(scores, axis=0, weights=weights)
        normal = places.T @ (places * weights[:, None]) + PENALTY * np.eye(len(centre))
        slopes = np.linalg.solve(normal, places.T * weights @ (scores - means))
        return cls(experience, centre, spread, means, slopes, scores, weights)

    def place(self, measures: dict[str, float]) -> Floats:
        """How far above usual each measure is."""
        values = np.array([measures[name] for name in self.experience.measures])
        return np.clip((values - self.centre) / self.spread, -FARTHEST, FARTHEST)

    def expect(self, measures: dict[str, float]) -> Floats:
        return self.means + self.place(measures) @ self.slopes

    def rank(self, measures: dict[str, float]) -> list[int]:
        """The best forecast, then each time what did best where those before it did not."""
        order = [int(self.expect(measures).argmax())]
        while len(order) < len(self.means):
            best = self.scores[:, order].max(axis=1, keepdims=True)
            worth = self.weights @ np.maximum(best, self.scores)
            worth[order] = -np.inf
            order.append(int(worth.argmax()))
        return order


@cache
def shipped_forecaster() -> Forecaster:
    stored = files("counterpoise.search.recommender").joinpath("experience.json").read_bytes()
    return Forecaster.fit(Experience.model_validate_json(stored))
