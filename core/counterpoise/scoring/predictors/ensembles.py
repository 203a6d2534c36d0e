"""Predictors made of others: the mean of fold models, and the weighted blend of members."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.scoring.blocks import Scorer
from counterpoise.scoring.explaining.readable import FeatureRule
from counterpoise.scoring.outputs import weighted_links
from counterpoise.scoring.predictor import Predictor, require_alike, side_by_side
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.types import Floats, Indices, Matrix, Task


@dataclass(frozen=True, eq=False)
class Average(Predictor, kind="average"):
    """The mean of its parts' outputs."""

    parts: tuple[Predictor, ...]

    @property
    def n_features(self) -> int:
        return self.parts[0].n_features

    @property
    def n_outputs(self) -> int:
        return self.parts[0].n_outputs

    def check(self) -> None:
        require_alike(self.parts)

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        score = side_by_side(
            [inner for part in parts for inner in part.parts],
            [own for part, own in zip(parts, columns, strict=True) for _ in part.parts],
        )
        starts, width = np.cumsum([0, *(len(part.parts) for part in parts)]), parts[0].n_outputs

        def means(X: Matrix) -> Floats:
            result = np.empty((X.shape[0], len(parts) * width))
            _means(np.ascontiguousarray(score(X)), starts, width, result)
            return result

        return means

    def rules(self) -> list[FeatureRule]:
        """The first part's rules: the parts are fits of one learner to mostly the same rows."""
        return self.parts[0].rules()


@dataclass(frozen=True, eq=False)
class Blend(Predictor, kind="blend"):
    """Scores that are `bias` plus the weighted sum of each part's `link`."""

    parts: tuple[Predictor, ...]
    weights: Floats
    bias: Floats
    task: Task

    @classmethod
    def of(cls, part: Predictor, task: Task) -> Self:
        """The blend that has only one member."""
        return cls((part,), np.ones(1), np.zeros(_n_scores(part)), task)

    @property
    def n_features(self) -> int:
        return self.parts[0].n_features

    @property
    def n_outputs(self) -> int:
        return _n_scores(self.parts[0])

    def check(self) -> None:
        require_alike(self.parts)
        task = "regression" if self.parts[0].n_outputs == 1 else "classification"
        require(self.task == task, f"the members of the blend are made for {task}")
        require_array(self.weights, "the blend's weights", np.float64, (len(self.parts),))
        require_array(self.bias, "the blend's bias", np.float64, (self.n_outputs,))

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        scorers = [part._scorer_of(own) for part, own in zip(parts, columns, strict=True)]
        if len(scorers) == 1:
            return scorers[0]
        return lambda X: np.hstack([score(X) for score in scorers])

    def _scorer_of(self, columns: Indices) -> Scorer:
        score = side_by_side(self.parts, [columns] * len(self.parts))
        weights, bias, width = self.weights.copy(), self.bias.copy(), self.parts[0].n_outputs
        return lambda X: weighted_links(score(X), weights, bias, width)


@kernel
def _means(outputs: Floats, starts: Indices, width: int, means: Floats) -> None:
    """Part i averages the groups of `width` outputs from `starts[i]` to `starts[i + 1]`."""
    for row in range(len(outputs)):
        for part in range(len(starts) - 1):
            first, stop = starts[part], starts[part + 1]
            for k in range(width):
                total = 0.0
                for at in range(first, stop):
                    total += outputs[row, np.uint64(at * width + k)]
                means[row, np.uint64(part * width + k)] = total / (stop - first)


def _n_scores(part: Predictor) -> int:
    return 1 if part.n_outputs == 2 else part.n_outputs
