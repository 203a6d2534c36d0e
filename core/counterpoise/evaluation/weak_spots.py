"""The segments where a model is reliably worst, allowing for how many were looked at."""

import math
from collections.abc import Iterator

import numpy as np

from counterpoise.decision.statistics import Z
from counterpoise.evaluation.results import Segment, WeakSpot

FALSE_ALARM_RATE = 0.05
MOST_SHOWN = 10
# For each tested metric, the side on which it is worse; 0 is further from its ideal on either.
# Loss and average precision are not tested, since they follow a segment's share of positives.
WORSE = {"roc_auc": -1, "calibration_ratio": 0, "mae": 1, "bias": 0}
IDEAL = {"calibration_ratio": 1.0, "bias": 0.0}


def weak_spots(columns: list[list[Segment]]) -> list[WeakSpot]:
    """Each segment is tested against the other segments of its column."""
    tests = [test for segments in columns for name in WORSE for test in _tests(segments, name)]
    for test in tests:
        test.p_value = min(test.p_value * len(tests), 1.0)
    found = sorted(tests, key=lambda test: test.p_value)
    return [test for test in found if test.p_value <= FALSE_ALARM_RATE][:MOST_SHOWN]


def _tests(segments: list[Segment], name: str) -> Iterator[WeakSpot]:
    judged = [s for s in segments if name in s.metrics and s.metrics[name].low is not None]
    if len(judged) < 2:
        return
    estimates = [s.metrics[name] for s in judged]
    values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates], dtype=float).T
    sizes = np.array([s.n_rows for s in judged], dtype=float)
    if name == "calibration_ratio":
        # Weighted by the positives that they expect, the ratios pool to that of all their rows.
        sizes *= [s.metrics["mean_probability"].value or 0.0 for s in judged]
    for at, segment in enumerate(judged):
        shares = np.where(np.arange(len(sizes)) == at, 0.0, sizes) / (sizes.sum() - sizes[at])
        elsewhere = float(shares @ values)
        difference = values[at] - elsewhere
        # Each interval counts by the side that faces the other.
        down, up = (values - lows) / Z, (highs - values) / Z
        own, others = (down[at], up) if difference > 0 else (up[at], down)
        error = math.hypot(own, float(np.linalg.norm(shares * others)))
        is_worse = difference * (WORSE[name] or values[at] - IDEAL[name]) > 0
        if not WORSE[name]:
            is_worse &= abs(values[at] - IDEAL[name]) > abs(elsewhere - IDEAL[name])
        yield WeakSpot(
            column=segment.column,
            value=segment.value,
            n_rows=segment.n_rows,
            metric=name,
            estimate=estimates[at],
            elsewhere=elsewhere,
            p_value=math.erfc(abs(difference) / error / math.sqrt(2))
            if is_worse and error
            else 1.0,
        )
