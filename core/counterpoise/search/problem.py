"""What the search needs to know about a task. The rest of it serves classes and numbers alike."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from counterpoise.decision import Estimate
from counterpoise.method import PipelineSpec
from counterpoise.scoring import Calibration, Model, link
from counterpoise.types import Codes, Floats, Indices, Label, Matrix, Task
from counterpoise.validation.target import EncodedTarget


@dataclass(frozen=True)
class Stack:
    """How the members' predictions become the model's: weighted on the `link` scale, calibrated."""

    task: Task
    weights: Floats
    bias: Floats
    calibration: Calibration

    def apply(self, members: Sequence[Floats]) -> Floats:
        return self.calibration.apply(blended(members, self.weights, self.bias, self.task))


def blended(members: Sequence[Floats], weights: Floats, bias: Floats, task: Task) -> Floats:
    scores = np.tile(bias, (len(members[0]), 1))
    for predictions, weight in zip(members, weights, strict=True):
        if weight:
            scores += weight * link(predictions, task)
    return scores


@dataclass(frozen=True)
class EvaluatedModel:
    """The model with its default decision, and what its held-out rows say of it."""

    model: Model
    metrics: dict[str, Estimate]
    findings: list[str]
    warnings: list[str]


class LearningProblem(ABC):
    """A target and how to judge predictions of it, of the shape (rows, classes) or (rows, 1).

    The constructor takes (table, spec), reads the target column only, and raises an `InputError`
    for a request that cannot work.

    Attributes
    ----------
    rows : the table's rows that have a target, which `y` and `strata` follow.
    strata : sets of rows that folds keep even. A sample thins the largest ones.
    """

    task: ClassVar[Task]
    # Whether a fit on a sample must weigh each row by the rows it stands for. Classes need not:
    # the stack's bias restores their shares.
    weighs_samples: ClassVar[bool]
    # Tuning ends after this many idle rounds in a row. A second one pays for values only.
    patience: ClassVar[int]
    # The part of the budget that `completed` may take.
    finish_share: ClassVar[float] = 0.0

    rows: Indices
    y: NDArray[Any]
    strata: Codes
    metric: str
    warnings: list[str]
    classes: Sequence[Label] = ()
    positive: int | None = None

    @cached_property
    def labels(self) -> EncodedTarget:
        return EncodedTarget(self.rows, self.y, self.strata, self.positive)

    @property
    def context(self) -> dict[str, Any]:
        """For the constructors of resamplers and learners that take it."""
        return {}

    @abstractmethod
    def candidates(self, X: Matrix, categorical: Sequence[int]) -> list[PipelineSpec]:
        """Where the search starts, the most promising first. The first must be quick."""

    @abstractmethod
    def score(self, y: NDArray[Any], predictions: Floats, weights: Floats) -> float:
        """`metric`, or NaN where it is undefined."""

    @abstractmethod
    def losses(self, y: NDArray[Any], predictions: Floats) -> Floats:
        """For each row, the smooth loss that `fit_stack` minimizes."""

    @abstractmethod
    def fit_stack(self, members: Sequence[Floats], y: NDArray[Any], weights: Floats) -> Stack:
        """Non-negative weights for one or more members, and the calibration after them."""

    def completed(self, model: Model, X: Matrix, max_seconds: float) -> Model:
        """The model with whatever else is learnt from its held-out rows, which `X` encodes."""
        return model

    @abstractmethod
    def evaluate_model(self, model: Model) -> EvaluatedModel:
        """Decide and evaluate from `model.held_out`."""
