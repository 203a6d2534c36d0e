"""What every fitted learner becomes: plain data that scores encoded rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from counterpoise.scoring.blocks import Scorer, as_matrix, in_blocks
from counterpoise.scoring.explaining.readable import FeatureRule
from counterpoise.scoring.storage.checks import MAX_FEATURES, MAX_OUTPUTS, require, require_count
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Matrix


class Predictor(Record):
    """Maps rows of `n_features` to the probabilities of all classes, or to one value.

    A kind has `n_features` and `n_outputs`, and implements `evaluate` or, to score many of its
    kind in one pass, `fuse`. A row's result must not depend on the rows beside it.
    """

    if TYPE_CHECKING:

        @property
        def n_features(self) -> int: ...

        @property
        def n_outputs(self) -> int: ...

    def __post_init__(self) -> None:
        self.check()
        require_count(self.n_features, "the number of features", MAX_FEATURES)
        require_count(self.n_outputs, "the number of outputs", MAX_OUTPUTS)

    def predict(self, X: Matrix) -> Floats:
        """The outputs, of shape (rows, n_outputs)."""
        return in_blocks(self.scorer, as_matrix(X, self.n_features))

    def rules(self) -> list[FeatureRule]:
        """The rules that this predictor consists of, if it is of a kind that people can read."""
        return []

    @cached_property
    def scorer(self) -> Scorer:
        """`predict` for a block of rows that went through `as_matrix`."""
        return self.fuse([self], [np.arange(self.n_features)])

    def evaluate(self, X: Matrix) -> Floats:
        raise NotImplementedError

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        """A scorer of all `parts`, their outputs side by side. Part i reads `X[:, columns[i]]`."""
        pairs = list(zip(parts, columns, strict=True))
        return lambda X: np.concatenate([part.evaluate(_take(X, own)) for part, own in pairs], 1)


def side_by_side(parts: Sequence[Predictor], columns: Sequence[Indices]) -> Scorer:
    """`fuse` for parts of any kinds that have equally many outputs: one pass for each kind."""
    by_kind: dict[type[Predictor], list[int]] = {}
    for position, part in enumerate(parts):
        by_kind.setdefault(type(part), []).append(position)
    scorers = [
        kind.fuse([parts[at] for at in positions], [columns[at] for at in positions])
        for kind, positions in by_kind.items()
    ]
    if len(scorers) == 1:
        return scorers[0]
    width = parts[0].n_outputs
    found_at = np.argsort(np.concatenate(list(by_kind.values())))
    order = (found_at[:, None] * width + np.arange(width)).ravel()
    return lambda X: np.concatenate([score(X) for score in scorers], axis=1).take(order, axis=1)


def require_alike(parts: object) -> None:
    """Require a tuple of predictors that take and give the same shapes."""
    require(
        isinstance(parts, tuple)
        and all(isinstance(part, Predictor) for part in parts)
        and len({(part.n_features, part.n_outputs) for part in parts}) == 1,
        "the parts of an ensemble must be predictors of one shape",
    )


def _take(X: Matrix, columns: Indices) -> Matrix:
    return X.take(columns, axis=1) if isinstance(X, np.ndarray) else X[:, columns]
