"""Undersampling with bagging (Wallace et al. 2011)."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import get_tags

from counterpoise.learners.base import BaseClassifier, Categorical, Deadline, Seed
from counterpoise.learners.thinning import draw
from counterpoise.learners.tree import DecisionTreeClassifier
from counterpoise.method import Nested, declare
from counterpoise.scoring import Average, Predictor
from counterpoise.types import Floats, Matrix

# A class of two rows must not cut all the others down to two.
MIN_CLASS_ROWS = 10


@declare("learner", "under_bagging", cost=lambda rows, features: 0.1 + 2e-6 * rows * features)
class UnderBaggingClassifier(BaseClassifier):
    """The mean of learners that each see all rare rows and a fresh sample of the others.

    In Python, `learner` can be any scikit-learn classifier that gives probabilities.

    Attributes
    ----------
    members_ : list
        The fitted learners.
    """

    def __init__(
        self,
        *,
        learner: Annotated[
            Any, Field(description="Each member; null for a decision tree."), Nested("learner")
        ] = None,
        n_members: Annotated[int, Field(ge=1, le=500, description="The learners to fit.")] = 25,
        ratio: Annotated[
            float,
            Field(gt=0, le=1, description="The smallest class over the largest, in each sample."),
        ] = 1.0,
        categorical: Categorical = (),
        max_seconds: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.learner = learner
        self.n_members = n_members
        self.ratio = ratio
        self.categorical = categorical
        self.max_seconds = max_seconds
        self.random_state = random_state

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline, rng = Deadline(self.max_seconds), self._generator()
        classes = [np.flatnonzero(y == code) for code in range(self._n_classes)]
        cap = round(min(max(min(map(len, classes)) / self.ratio, MIN_CLASS_ROWS), len(y)))
        template = self._template()
        seeds = [name for name in template.get_params() if name.endswith("random_state")]
        is_weighted = (weights != 1).any()
        self.members_: list[Any] = []
        while len(self.members_) < self.n_members:
            rows = draw(classes, cap, rng)
            member = clone(template).set_params(**dict.fromkeys(seeds, int(rng.integers(2**31))))
            weighting = {"sample_weight": weights[rows]} if is_weighted else {}
            # The first member has shown the parameters to be valid.
            with config_context(skip_parameter_validation=bool(self.members_)):
                self.members_.append(member.fit(X[rows], y[rows], **weighting))
            if len(self.members_) < self.n_members and deadline.has_passed():
                self.warnings_.append(
                    f"Time ran out after {len(self.members_)} of {self.n_members} members."
                )
                break
        heard = [warning for m in self.members_ for warning in getattr(m, "warnings_", ())]
        self.warnings_ += dict.fromkeys(heard)

    def _template(self) -> Any:
        if self.learner is None:
            return DecisionTreeClassifier(max_leaves=None, categorical=self.categorical)
        template = clone(self.learner)
        known = template.get_params(deep=False)
        if len(self.categorical) and "categorical" in known:
            template.set_params(categorical=self.categorical)
        if self.max_seconds is not None and "max_seconds" in known:
            template.set_params(max_seconds=self.max_seconds / self.n_members)
        return template

    def _predict(self, X: Matrix) -> Floats:
        total = sum(member.predict_proba(X) for member in self.members_)
        return np.asarray(total) / len(self.members_)

    def export(self) -> Predictor:
        return Average(tuple(member.export() for member in self.members_))

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self._template()).input_tags
        tags.input_tags.allow_nan, tags.input_tags.sparse = inner.allow_nan, inner.sparse
        return tags
