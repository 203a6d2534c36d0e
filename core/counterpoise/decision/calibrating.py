"""Fitting the map from a model's scores to true probabilities.

Each score passes through a monotone piecewise-linear map. A prior holds the slopes' logarithms near
0 and near each other, so ten rare rows buy little more than an offset, a hundred thousand buy any
shape, and the order of the rows is never touched.
"""

from dataclasses import dataclass

import numpy as np

from counterpoise.decision.statistics import unit_weight
from counterpoise.scoring.calibration import Calibration
from counterpoise.types import Codes, Floats

# Prior deviations of the log slopes: all together, a class's own, and from end to end of a line.
SHARED_SPREAD, CLASS_SPREAD, BEND_SPREAD = 1.0, 0.3, 1.0
OFFSET_SPREAD = 10.0
MAX_SEGMENTS = 32
MAX_CLASS_SEGMENTS = 48
N_BINS = 1024
MAX_CELLS = 200_000
MAX_STEPS = 50


def fit_calibration(scores: Floats, y: Codes, weights: Floats | None = None) -> Calibration:
    """Calibrate held-out scores: one column of log-odds for two classes, or a logarithm each."""
    scores = scores.reshape(len(y), -1)
    n_scores = scores.shape[1]
    weights = np.ones(len(y)) if weights is None else weights
    sizes = np.bincount(y, weights, max(n_scores, 2))
    if np.count_nonzero(sizes) < 2:
        return Calibration.identity(n_scores, "sigmoid" if n_scores == 1 else "softmax")
    is_rare = y != sizes.argmax()
    unit = unit_weight(weights[is_rare])
    n_rare = np.sort(sizes)[-2] / unit
    n_segments = int(
        np.clip(min(2.5 * n_rare ** (1 / 3), MAX_CLASS_SEGMENTS / n_scores), 1, MAX_SEGMENTS)
    )
    summarize = _binned if n_scores == 1 else _subsampled
    scores, counts = summarize(scores, y, weights / unit)
    owners = counts[:, 1:] if n_scores == 1 else counts
    rare_counts = counts[:, [sizes.argmin()]] if n_scores == 1 else owners
    knots = np.array(
        [_knots(scores[:, k], rare_counts[:, k], counts, n_segments) for k in range(n_scores)]
    )
    values = _Lines.of(scores, counts, knots).fit()
    return Calibration(knots, values, "sigmoid" if n_scores == 1 else "softmax")


def _binned(scores: Floats, y: Codes, weights: Floats) -> tuple[Floats, Floats]:
    """The mean score of each of many narrow bins, with its weight in each class."""
    line = scores[:, 0]
    bins = ((line - line.min()) * ((N_BINS - 1) / (np.ptp(line) or 1.0))).astype(np.intp)
    counts = np.bincount(2 * bins + y, weights, 2 * N_BINS).reshape(N_BINS, 2)
    used = np.flatnonzero(counts.sum(axis=1))
    means = np.bincount(bins, weights * line)[used] / counts[used].sum(axis=1)
    return means[:, None], counts[used].astype(float)


def _subsampled(scores: Floats, y: Codes, weights: Floats) -> tuple[Floats, Floats]:
    """A weighted sample of each class, in which the rows that the scores got wrong are likelier."""
    n_classes = scores.shape[1]
    quota, kept = max(MAX_CELLS // n_classes**2, 50), np.flatnonzero(weights)
    if len(kept) > quota * n_classes:
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        doubt = 1 - odds[np.arange(len(y)), y] / odds.sum(axis=1)
        need = weights * (doubt + doubt.mean() + 1e-9)
        chance = np.minimum(need * quota / np.maximum(np.bincount(y, need), 1e-300)[y], 1.0)
        kept = np.flatnonzero(np.random.default_rng(0).random(len(y)) < chance)
        weights = weights / np.maximum(chance, 1e-300)
    counts = np.zeros((len(kept), n_classes))
    counts[np.arange(len(kept)), y[kept]] = weights[kept]
    return scores[kept], counts


def _knots(line: Floats, own: Floats, counts: Floats, n_segments: int) -> Floats:
    """Quantiles of a mix of the class's own rows, all rows, and the range of the former."""
    order = np.argsort(line)
    mass = 3 * own / (own.sum() or 1.0) + counts.sum(axis=1) / counts.sum()
    running = np.cumsum(mass[order])
    if own.any() and (span := np.ptp(line[own > 0])):
        running += 3 * np.clip((line[order] - line[own > 0].min()) / span, 0, 1)
    knots = np.interp(np.linspace(0, running[-1], n_segments + 1), running, line[order])
    return knots + np.linspace(0, 1e-3, n_segments + 1) * max(1.0, float(np.abs(knots).max()) / 1e3)


@dataclass(frozen=True)
class _Lines:
    """The posterior of the lines. For each score the parameters are an offset and log slopes."""

    knots: Floats
    # (rows, scores, segments): how far a row goes along each segment, from the middle knot.
    lengths: Floats
    counts: Floats
    prior_mean: Floats
    prior_precision: Floats

    @classmethod
    def of(cls, scores: Floats, counts: Floats, knots: Floats) -> "_Lines":
        n_scores, n_segments = len(knots), knots.shape[1] - 1
        middles = (knots[:, n_segments // 2] + knots[:, (n_segments + 1) // 2]) / 2
        starts, stops = knots[:, :-1], knots[:, 1:]
        lengths = np.clip(scores[:, :, None], starts, stops) - np.clip(
            middles[:, None], starts, stops
        )
        steps = np.arange(n_segments) / n_segments
        own = np.zeros((n_segments + 1, n_segments + 1))
        shared = np.zeros_like(own)
        own[0, 0] = OFFSET_SPREAD**2
        own[1:, 1:] = CLASS_SPREAD**2 + BEND_SPREAD**2 * (0.5 - abs(steps[:, None] - steps) / 2)
        shared[1:, 1:] = SHARED_SPREAD**2
        covariance = np.kron(np.eye(n_scores), own) + np.tile(shared, (n_scores, n_scores))
        mean = np.column_stack([middles, np.zeros((n_scores, n_segments))])
        return cls(knots, lengths, counts, mean, np.linalg.inv(covariance))

    def fit(self) -> Floats:
        """The lines' values at the knots, by Fisher scoring with halved steps."""
        parameters = self.prior_mean
        loss, probabilities = self._loss(parameters)
        for _ in range(MAX_STEPS):
            step = self._step(parameters, probabilities)
            step /= max(1.0, np.abs(step[:, 1:]).max(), np.abs(step[:, 0]).max() / 5)
            for _ in range(20):
                new_loss, probabilities = self._loss(parameters - step)
                if new_loss <= loss:
                    break
                step /= 2
            parameters, gain, loss = parameters - step, loss - new_loss, new_loss
            if gain < 1e-3:
                break
        rises = np.exp(parameters[:, 1:]) * np.diff(self.knots)
        values = np.column_stack([np.zeros(len(rises)), np.cumsum(rises, axis=1)])
        n_segments = rises.shape[1]
        middles = (values[:, n_segments // 2] + values[:, (n_segments + 1) // 2]) / 2
        return values + (parameters[:, 0] - middles)[:, None]

    def _loss(self, parameters: Floats) -> tuple[float, Floats]:
        logits = parameters[:, 0] + np.einsum("nks,ks->nk", self.lengths, np.exp(parameters[:, 1:]))
        if len(parameters) == 1:
            logs = -np.logaddexp(0, logits * [1, -1])
        else:
            logits -= logits.max(axis=1, keepdims=True)
            logs = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
        away = (parameters - self.prior_mean).ravel()
        loss = away @ self.prior_precision @ away / 2 - np.vdot(self.counts, logs)
        return float(loss), np.exp(logs[:, -len(parameters) :])

    def _step(self, parameters: Floats, probabilities: Floats) -> Floats:
        n_scores, width = parameters.shape
        totals = self.counts.sum(axis=1, keepdims=True)
        slopes = np.ones((len(totals), n_scores, width))
        slopes[:, :, 1:] = self.lengths * np.exp(parameters[:, 1:])
        errors = totals * probabilities - self.counts[:, -n_scores:]
        gradient = np.einsum("nk,nkw->kw", errors, slopes).ravel()
        gradient += self.prior_precision @ (parameters - self.prior_mean).ravel()
        pulls = slopes * probabilities[:, :, None]
        weighted = pulls * totals[:, :, None]
        curvature = self.prior_precision - np.tensordot(weighted, pulls, (0, 0)).reshape(
            self.prior_precision.shape
        )
        for k in range(n_scores):
            own = slice(k * width, (k + 1) * width)
            curvature[own, own] += weighted[:, k].T @ slopes[:, k]
        return np.linalg.solve(curvature, gradient).reshape(parameters.shape)
