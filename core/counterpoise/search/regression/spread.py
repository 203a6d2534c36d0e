"""Learn which rows err more than others with the same predicted value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from counterpoise.compiling import budget_clock
from counterpoise.decision import Relevance, fit_adjustment
from counterpoise.decision.evaluation import testing_parts
from counterpoise.decision.regression.distribution import fit_distribution, typical_errors
from counterpoise.decision.statistics import Z
from counterpoise.errors import CounterpoiseError, InputError
from counterpoise.learners import GradientBoostingRegressor
from counterpoise.learners.limits import out_of_time
from counterpoise.notices import Notice
from counterpoise.scoring import Average, Calibration, HeldOutPredictions, Predictor
from counterpoise.scoring.distribution import EXTREME, SPREAD, VALUE, values_of
from counterpoise.scoring.spread import ErrorModel
from counterpoise.types import Floats, Mask, Matrix

LEAST_ROWS, MOST_ROWS = 100, 20_000
# In typical errors. A larger one says no more about its row, and would decide a whole leaf.
LARGEST_ERROR = 6.0
# Where a row has no chance of a rare value, this relevance leaves it its expected value.
LEAST_RELEVANCE = 1e-3
POINTS_A_SEGMENT = 16


@dataclass(frozen=True)
class FittedErrorModel:
    """`scores` are the held-out rows', each from fits on the other folds."""

    spread: ErrorModel
    scores: Floats
    warnings: list[str]


def fit_spread(
    held_out: HeldOutPredictions,
    X: "Matrix | None",
    relevance: Relevance,
    *,
    categorical: Sequence[int] = (),
    has_extremes: bool = False,
    max_seconds: float = np.inf,
    seed: int = 0,
) -> FittedErrorModel:
    """From the held-out rows and their features `X`, without which all have one spread.

    A model `has_extremes` if its values are the predictions of least SERA already.
    """
    y, weights, warnings = held_out.y, held_out.weights, list[str]()
    scores = np.zeros((len(y), EXTREME + 1))
    scores[:, VALUE] = scores[:, EXTREME] = values_of(held_out.predictions)
    try:
        parts = testing_parts(held_out.folds, weights, held_out.groups)
    except InputError:
        parts = []
    predictor = None
    if X is not None and parts and np.count_nonzero(weights) >= LEAST_ROWS:
        try:
            predictor, scores[:, SPREAD], warnings = _boost(
                held_out, X, parts, categorical, max_seconds, seed
            )
        except CounterpoiseError as error:
            warnings.append(
                Notice(
                    "spread_not_learnt",
                    f"Intervals and chances follow the predicted value alone. {error}",
                )
            )
    curve = _curve(relevance)
    if has_extremes:
        return FittedErrorModel(ErrorModel(predictor, None, curve), scores, warnings)
    spread, scores[:, EXTREME] = _with_extremes(
        ErrorModel(predictor, None, curve), replace(held_out, predictions=scores), parts
    )
    return FittedErrorModel(spread, scores, warnings)


def _with_extremes(
    bare: ErrorModel, rows: HeldOutPredictions, parts: list[Mask]
) -> tuple[ErrorModel, Floats]:
    """The spread with its distribution and calibration, and the rows' held-out extreme values.

    The calibration corrects, by SERA's own weights, what the distribution gets wrong. The more
    precise the values, the more a few large errors would mislead it, so unless other folds bear
    it out, it counts only by the share of the target that the values leave unexplained.
    """
    y, scores, weights = rows.y, rows.predictions, rows.weights / rows.weights.max()
    emphasis, unit = weights * np.interp(y, *bare.relevance), float(np.ptp(y)) or 1.0

    def fitted_on(is_used: Mask) -> tuple[ErrorModel, Calibration]:
        spread = replace(bare, distribution=fit_distribution(y, scores, weights * is_used))
        return spread, fit_adjustment(spread.extremes(scores), y, emphasis * is_used)

    plain, corrected = np.tile(scores[:, VALUE], (2, 1))
    for is_tested in parts:
        spread, line = fitted_on(~is_tested)
        plain[is_tested] = spread.extremes(scores[is_tested])
        corrected[is_tested] = replace(spread, calibration=line).extremes(scores[is_tested])
    gains = emphasis * (((plain - y) / unit) ** 2 - ((corrected - y) / unit) ** 2)
    trust = 1.0 if _beats_chance(gains) else _unexplained_share(y, scores[:, VALUE], weights)
    spread, line = fitted_on(weights > 0)
    line = replace(line, values=(1 - trust) * line.knots + trust * line.values)
    return replace(spread, calibration=line), plain + trust * (corrected - plain)


def _beats_chance(gains: Floats) -> bool:
    return bool(gains.sum() > Z * np.linalg.norm(gains))


def _boost(
    held_out: HeldOutPredictions,
    X: Matrix,
    parts: list[Mask],
    categorical: Sequence[int],
    max_seconds: float,
    seed: int,
) -> tuple[Predictor | None, Floats, list[str]]:
    """A model of the errors' relative size, if it beats chance; its predictions; warnings."""
    end, y, weights = budget_clock() + max_seconds, held_out.y, held_out.weights
    values, rng = values_of(held_out.predictions), np.random.default_rng(seed)
    sizes = np.minimum(np.abs(y - values) / typical_errors(y, values, weights), LARGEST_ERROR)
    is_used = (weights > 0) & (rng.random(len(y)) * np.count_nonzero(weights) < MOST_ROWS)
    predictors, spreads, warnings = [], np.zeros(len(y)), list[str]()
    for done, is_tested in enumerate(parts):
        rows, tested = np.flatnonzero(is_used & ~is_tested), np.flatnonzero(is_tested)
        if len(rows) < LEAST_ROWS / 2:
            continue
        learner = GradientBoostingRegressor(
            # Errors are too noisy to stop early by, and random cuts smooth over them.
            n_estimators=int(np.clip(1.5 * len(rows) ** 0.5, 60, 120)),
            patience=None,
            extra_trees=True,
            learning_rate=0.08,
            num_leaves=8,
            min_samples_leaf=10,
            max_features=0.6,
            max_bins=63,
            categorical=categorical,
            max_seconds=max(end - budget_clock(), 0.0) / (len(parts) - done),
            random_state=(seed + done) % 2**32,
        )
        # Centred, since a fold's mean is low exactly when the other folds' is high.
        centred = sizes[rows] - np.average(sizes[rows], weights=weights[rows])
        predictors.append(learner.fit(X[rows], centred, weights[rows]).export())
        spreads[tested] = predictors[-1].predict(X[tested])[:, 0]
        if learner.warnings_ and not warnings:
            warnings.append(out_of_time("before the rows' spread was fully learnt"))
    agreement = weights / weights.max() * spreads * (sizes - np.average(sizes, weights=weights))
    if not _beats_chance(agreement):
        return None, np.zeros(len(y)), warnings
    return Average(tuple(predictors)), spreads, warnings


def _unexplained_share(y: Floats, values: Floats, weights: Floats) -> float:
    unit = float(np.ptp(y)) or 1.0
    errors, deviations = (y - values) / unit, (y - np.average(y, weights=weights)) / unit
    return min(float(weights @ errors**2) / (float(weights @ deviations**2) or 1.0), 1.0)


def _curve(relevance: Relevance) -> Floats:
    knots = np.array(relevance.points)[:, 0]
    steps = np.arange((len(knots) - 1) * POINTS_A_SEGMENT + 1) / POINTS_A_SEGMENT
    places = np.maximum.accumulate(np.interp(steps, np.arange(len(knots)), knots))
    return np.array([places, np.maximum(relevance(places), LEAST_RELEVANCE)])
