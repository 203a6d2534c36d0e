"""XCS and UCS as estimators."""

from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from counterpoise.learners.base import BaseClassifier, Categorical, ClassWeight, Deadline, Seed
from counterpoise.learners.evolved.compaction import compact_rules
from counterpoise.learners.evolved.discretization import fit_levels
from counterpoise.learners.evolved.evolution import evolve
from counterpoise.learners.evolved.state import (
    FITNESS,
    IMBALANCE,
    NUMEROSITY,
    PREDICTION,
    REWARD,
    EvolutionSettings,
    Rules,
    alphabet_of,
    empty_rules,
)
from counterpoise.learners.limits import out_of_time
from counterpoise.method import declare
from counterpoise.notices import Notice
from counterpoise.scoring import Discretization, Population
from counterpoise.scoring.blocks import BLOCK_ROWS
from counterpoise.scoring.predictors.levels import LevelRows
from counterpoise.types import Codes, Floats, Matrix
from counterpoise.validation.subsampling import subsample

MIN_STEPS = 100_000
STEPS_PER_IMBALANCE = 40_000
MAX_IMBALANCE = 2000
STRICT_IMBALANCE = 50
# The time is checked between stretches.
STRETCH = 4096
SAMPLE_ROWS = 10_000
# A new rule with many more conditions than this would match no second row.
NEW_CONDITIONS = 6
# The published chance for each feature, within bounds on the mutations of a whole rule.
MUTATION, LEAST_MUTATIONS = 0.04, 0.25

Mode: TypeAlias = Annotated[
    Literal["adapted", "tuned", "standard"],
    Field(
        description="Slow learning and breeding down by the imbalance that the rules meet "
        "(`adapted`), by the ratio of the classes (`tuned`), or not at all."
    ),
]
Size: TypeAlias = Annotated[
    int, Field(ge=20, le=50_000, description="The most rules, counting their copies.")
]
Selection: TypeAlias = Annotated[
    Literal["roulette", "tournament"] | None,
    Field(
        description="Pick parents in proportion to fitness, or as the fittest of a sample; null "
        "for roulette in the standard mode only."
    ),
]
Steps: TypeAlias = Annotated[
    int | None,
    Field(
        ge=100,
        le=1_000_000_000,
        description=f"Rows to draw; null for {STEPS_PER_IMBALANCE:,} times the imbalance ratio.",
    ),
]
Generality: TypeAlias = Annotated[
    float | None,
    Field(
        ge=0,
        le=1,
        description="The share of features that a new rule ignores; null for 0.6, or more on "
        "wide tables.",
    ),
]
Tolerance: TypeAlias = Annotated[
    float | None,
    Field(
        ge=0.01,
        le=500,
        description="The error, out of 1,000, below which a rule counts as accurate. Rarer "
        f"exceptions pass as noise; null for 1, or less past an imbalance of {STRICT_IMBALANCE}.",
    ),
]


def _cost(n_rows: int, n_features: int) -> float:
    return 1.0 + 0.02 * min(n_features, 100)


@dataclass(kw_only=True, eq=False, repr=False)
class _Evolved(BaseClassifier):
    """Rows are drawn by their weight, one for each step.

    Attributes
    ----------
    n_steps_ : int
        The steps taken.
    imbalance_ : float
        The ratio that set the learning rate and the breeding interval in the end.
    numerosity_ : ndarray of shape (rules,)
        The copies of each rule of `export()`.
    """

    mode: Mode = "adapted"
    size: Size = 2000
    selection: Selection = None
    steps: Steps = None
    generality: Generality = None
    tolerance: Tolerance = None
    class_weight: ClassWeight = None
    categorical: Categorical = ()
    max_seconds: float | None = None
    random_state: Seed = None

    def _fit(self, X: Matrix, y: Codes, weights: Floats) -> None:
        deadline, rng = Deadline(self.max_seconds), self._generator()
        sample = subsample(y, SAMPLE_ROWS, rng)[0]
        levels = fit_levels(X[sample], y[sample], self.categorical)
        if len(levels.features) < X.shape[1]:
            self.warnings_.append(
                Notice(
                    "features_limited",
                    f"The rules use the {len(levels.features)} features that differ most between "
                    f"the classes, out of {X.shape[1]:,}.",
                    n_features=len(levels.features),
                )
            )
        blocks = range(0, len(y), BLOCK_ROWS)
        rows = np.concatenate([levels.of(X[at : at + BLOCK_ROWS]) for at in blocks])
        rules = self._evolve(levels, rows, y, weights, rng, deadline)
        live = np.flatnonzero(rules.figures[NUMEROSITY])
        self.numerosity_ = rules.figures[NUMEROSITY, live]
        self.imbalance_ = float(rules.status[IMBALANCE])
        fitness = rules.figures[FITNESS, live, None]
        advocacy = fitness * np.eye(self._n_classes)[rules.classes[live]]
        self.predictor_ = Population(
            n_features=X.shape[1],
            levels=levels,
            allowed=rules.allowed[live],
            votes=advocacy * rules.figures[PREDICTION, live, None] / REWARD,
            weights=self._vote_weights(advocacy),
            prior=np.bincount(y, weights) / weights.sum(),
            digest=compact_rules(rules, levels.anything, rows, y, sample),
        )

    def _evolve(
        self,
        levels: Discretization,
        rows: LevelRows,
        y: Codes,
        weights: Floats,
        rng: np.random.Generator,
        deadline: Deadline,
    ) -> Rules:
        totals, n_features = np.bincount(y, weights), len(levels.features)
        imbalance = min(totals.max() / totals.min(), MAX_IMBALANCE)
        tolerance = self.tolerance or min(1.0, STRICT_IMBALANCE / imbalance)
        # Past this ratio, a rule that ignores the rare class passes as accurate.
        highest = 2 * REWARD / tolerance - 2
        wanted = self.steps or max(MIN_STEPS, round(STEPS_PER_IMBALANCE * imbalance))
        # On noisy tables the estimate would soar, and slow evolution down past the steps at hand.
        affordable = min(2 * wanted / STEPS_PER_IMBALANCE, highest)
        rules, scratch = empty_rules(self.size, n_features, self._n_classes)
        if self.mode == "tuned":
            rules.status[IMBALANCE] = imbalance
        selection = self.selection or ("roulette" if self.mode == "standard" else "tournament")
        settings = EvolutionSettings(
            is_supervised=isinstance(self, UCSClassifier),
            is_adapted=self.mode == "adapted",
            by_roulette=selection == "roulette",
            size=int(self.size),
            generality=float(
                max(0.6, 1 - NEW_CONDITIONS / n_features)
                if self.generality is None
                else self.generality
            ),
            mutation=min(max(MUTATION, LEAST_MUTATIONS / n_features), 1 / n_features),
            tolerance=float(tolerance),
            imbalance_limit=float(affordable),
        )
        alphabet = alphabet_of(levels, rows)
        bounds = np.cumsum(weights)
        self.n_steps_ = 0
        while self.n_steps_ < wanted:
            n_drawn = min(STRETCH, wanted - self.n_steps_)
            # Sorted points are found several times faster.
            drawn = bounds[:-1].searchsorted(np.sort(rng.random(n_drawn)) * bounds[-1], "right")
            rng.shuffle(drawn)
            evolve(rules, scratch, alphabet, settings, rows, y, drawn, int(rng.integers(2**31)))
            self.n_steps_ += n_drawn
            if self.n_steps_ < wanted and deadline.has_passed():
                self.warnings_.append(
                    out_of_time(f"before the rules had evolved for {wanted:,} steps")
                )
                break
        return rules

    def _vote_weights(self, advocacy: Floats) -> Floats:
        raise NotImplementedError


@declare("learner", "xcs", cost=_cost)
class XCSClassifier(_Evolved):
    """Rules evolved by XCS, which rewards those whose payoff is predictable. They can be read.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = XCSClassifier(steps=2000, random_state=0).fit(X, X[:, 0] > 150)
    >>> learner.predict(np.array([[20.0], [190.0]]))
    array([False,  True])
    """

    def _vote_weights(self, advocacy: Floats) -> Floats:
        """Each class scores the mean prediction of its own rules."""
        return advocacy


@declare("learner", "ucs", cost=_cost)
class UCSClassifier(_Evolved):
    """Rules evolved by UCS, which learns from each row's class directly. They can be read.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = UCSClassifier(steps=2000, random_state=0).fit(X, X[:, 0] > 150)
    >>> learner.predict(np.array([[20.0], [190.0]]))
    array([False,  True])
    """

    def _vote_weights(self, advocacy: Floats) -> Floats:
        """Each class scores its share of all the rules' votes."""
        return np.repeat(advocacy.sum(axis=1, keepdims=True), self._n_classes, axis=1)
