"""Held-out rows from a population whose truth is known in closed form."""

import numpy as np
from scipy.special import expit, logit, softmax
from scipy.stats import norm

from counterpoise.scoring import HeldOutPredictions

SHARE, DISTANCE = 0.1, 2.5


def held(y, predictions, weights=None, groups=None):
    predictions = np.asarray(predictions, dtype=float)
    if predictions.ndim == 1:
        predictions = np.column_stack([1 - predictions, predictions])
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    folds = (np.arange(len(y)) if groups is None else groups) % 5
    return HeldOutPredictions(np.asarray(y), predictions, weights, folds, groups)


def binary(n_rare, rng, copies=1):
    """Normal scores `DISTANCE` apart with their true probabilities; copies form groups."""
    y = (rng.random(round(n_rare / SHARE)) < SHARE).astype(np.intp)
    scores = rng.normal(DISTANCE * y)
    chances = expit(DISTANCE * (scores - DISTANCE / 2) + logit(SHARE))
    groups = np.arange(len(y)).repeat(copies) if copies > 1 else None
    return held(y.repeat(copies), chances.repeat(copies), groups=groups)


def truth(threshold):
    cut = (logit(threshold) - logit(SHARE)) / DISTANCE + DISTANCE / 2
    recall, alarms = norm.sf(cut - DISTANCE), norm.sf(cut)
    flagged = SHARE * recall + (1 - SHARE) * alarms
    return {
        "recall": recall,
        "specificity": 1 - alarms,
        "precision": SHARE * recall / flagged,
        "f1": 2 * SHARE * recall / (SHARE + flagged),
        "g_mean": np.sqrt(recall * (1 - alarms)),
    }


def multiclass(n_rows, rng, shares=(0.85, 0.1, 0.05)):
    y = rng.choice(len(shares), n_rows, p=shares)
    scores = rng.normal(1.5 * np.eye(len(shares))[y])
    return held(y, softmax(1.5 * scores + np.log(shares), axis=1))
