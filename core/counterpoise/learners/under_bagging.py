"""Undersampling with bagging (Wallace et al. 2011)."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils import get_tags

from counterpoise.learners.base import BaseClassifier, BaseLearner, Categorical, Deadline, Seed
from counterpoise.learners.forests import RandomForestClassifier
from counterpoise.learners.forests.binning import Bins
from counterpoise.learners.forests.building import ForestBuilder, Grown
from counterpoise.learners.forests.growing import Growth
from counterpoise.learners.limits import out_of_time
from counterpoise.method import Nested, declare
from counterpoise.scoring import Average, Predictor
from counterpoise.types import Codes, Floats, Indices, Matrix
from counterpoise.validation.subsampling import draw, rows_of_each

# A class of two rows must not cut all the others down to two.
MIN_CLASS_ROWS = 10


@declare("learner", "under_bagging", cost=lambda rows, features: 0.02 + 3e-7 * rows * features)
@dataclass(kw_only=True, eq=False, repr=False)
class UnderBaggingClassifier(BaseClassifier):
    """The mean of learners that each see all rare rows and a fresh sample of the others.

    In Python, `learner` can be any scikit-learn classifier that gives probabilities.

    Attributes
    ----------
    members_ : list
        The fitted learners or, without a `learner`, one forest that holds all the trees.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = UnderBaggingClassifier(random_state=0).fit(X, X[:, 0] > 150)
    >>> learner.predict(np.array([[20.0], [190.0]]))
    array([False,  True])
    """

    learner: Annotated[
        Any, Field(description="Each member; null for an unpruned tree."), Nested("learner")
    ] = None
    n_members: Annotated[int, Field(ge=1, le=500, description="The learners to fit.")] = 25
    ratio: Annotated[
        float,
        Field(gt=0, le=1, description="The smallest class over the largest, in each sample."),
    ] = 1.0
    categorical: Categorical = ()
    max_seconds: float | None = None
    n_jobs: int = 1
    random_state: Seed = None

    def _fit(self, X: Matrix, y: Codes, weights: Floats) -> None:
        classes = rows_of_each(y)
        cap = round(min(max(min(map(len, classes)) / self.ratio, MIN_CLASS_ROWS), len(y)))
        fit_members = self._fit_trees if self.learner is None else self._fit_learners
        self.members_: list[Any] = fit_members(X, y, weights, classes, cap)
        heard = [warning for m in self.members_ for warning in getattr(m, "warnings_", ())]
        self.warnings_ += dict.fromkeys(heard)

    def _fit_trees(
        self, X: Matrix, y: Codes, weights: Floats, classes: list[Indices], cap: int
    ) -> list[Any]:
        """Trees share one binning of the rows, which costs more than growing them."""
        rng = self._generator()
        forest = _BalancedForest(
            n_estimators=self.n_members,
            max_features=1.0,
            criterion="gini",
            categorical=self.categorical,
            max_seconds=self.max_seconds,
            n_jobs=self.n_jobs,
            random_state=int(rng.integers(2**31)),
        )
        forest.cap = cap
        rows = draw(classes, cap * self.n_members, rng)
        return [
            forest.fit(
                X[rows], y[rows], weights[rows], groups_and_times=self._groups_and_times[rows]
            )
        ]

    def _fit_learners(
        self, X: Matrix, y: Codes, weights: Floats, classes: list[Indices], cap: int
    ) -> list[Any]:
        deadline, template = Deadline(self.max_seconds), self._template()
        seeded = [name for name in template.get_params() if name.endswith("random_state")]
        seeds = self._generator().integers(2**31, size=self.n_members).tolist()
        is_weighted = (weights != 1).any()

        def fit_in_time(seed: int) -> Any:
            is_first = seed == seeds[0]
            if deadline.has_passed() and not is_first:
                return None
            rows = draw(classes, cap, np.random.default_rng(seed))
            member = clone(template).set_params(**dict.fromkeys(seeded, seed))
            options: dict[str, Any] = {"sample_weight": weights[rows]} if is_weighted else {}
            if isinstance(member, BaseLearner):
                options["groups_and_times"] = self._groups_and_times[rows]
            with config_context(skip_parameter_validation=not is_first):
                return member.fit(X[rows], y[rows], **options)

        with ThreadPoolExecutor(self.n_jobs) as pool:
            fitted = (pool.map if self.n_jobs > 1 else map)(fit_in_time, seeds)
            members = [member for member in fitted if member is not None]
        if len(members) < len(seeds):
            self.warnings_.append(out_of_time(f"after {len(members)} of {len(seeds)} members"))
        return members

    def _template(self) -> Any:
        template = clone(self.learner)
        known = template.get_params(deep=False)
        if len(self.categorical) and "categorical" in known:
            template.set_params(categorical=self.categorical)
        if self.max_seconds is not None and "max_seconds" in known:
            template.set_params(max_seconds=self.max_seconds / self.n_members)
        if "n_jobs" in known and self.n_jobs > 1:
            template.set_params(n_jobs=1)
        return template

    def _predict(self, X: Matrix) -> Floats:
        total = sum(member.predict_proba(X) for member in self.members_)
        return np.asarray(total) / len(self.members_)

    def export(self) -> Predictor:
        return Average(tuple(member.export() for member in self.members_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.learner is not None:
            inner = get_tags(self.learner).input_tags
            tags.input_tags.allow_nan, tags.input_tags.sparse = inner.allow_nan, inner.sparse
        return tags


class _BalancedForest(RandomForestClassifier):
    """A forest in which each tree sees at most `cap` rows of each class."""

    cap: int

    def _builder(self, bins: Bins, y: Codes, weights: Floats, how: Growth) -> ForestBuilder:
        return _BalancedBuilder(bins, y, weights, how, self.cap)


class _BalancedBuilder(ForestBuilder):
    def __init__(self, bins: Bins, y: Codes, weights: Floats, how: Growth, cap: int) -> None:
        super().__init__(bins, y, weights, how)
        self.classes, self.cap = rows_of_each(y), cap

    def grow(self, seed: int) -> Grown:
        rows = draw(self.classes, self.cap, np.random.default_rng(seed))
        return self.grow_on(self.weights * np.bincount(rows, minlength=len(self.weights)), seed)
