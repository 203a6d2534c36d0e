"""The utility of a prediction, from -1 to 1: its benefit less its cost (Ribeiro, 2011)."""

from itertools import groupby

import numpy as np

from counterpoise.decision.regression.relevance import Relevance
from counterpoise.types import Floats


def utility(y: Floats, predicted: Floats, relevance: Relevance) -> Floats:
    """Benefit fades towards the edge of the true value's bump; cost grows towards the next peak."""
    edges, peaks, tolerances = _bumps(relevance)
    bump = np.searchsorted(edges[1:-1], y, "right")
    is_above, loss = predicted > y, np.abs(predicted - y)
    edge = edges[bump + is_above]
    next_peak = np.concatenate([[np.inf], peaks, [np.inf]])[bump + 2 * is_above]

    def way_to(limit: Floats) -> Floats:
        allowed = np.minimum(tolerances[bump], np.abs(limit - y))
        return np.divide(loss, allowed, out=np.ones(len(y)), where=loss < allowed)

    true, claimed = relevance(y), relevance(predicted)
    return true * (1 - way_to(edge)) - (true + claimed) / 2 * way_to(next_peak)


def _bumps(relevance: Relevance) -> tuple[Floats, Floats, Floats]:
    """The curve cut at its minima: the edges, and each bump's peak (or infinity) and tolerance."""
    runs = [
        (height, np.mean([point[0] for point in run]))
        for height, run in groupby(relevance.points, key=lambda point: point[1])
    ]
    heights, places = np.array(runs).T
    rises = np.diff(heights) > 0
    is_minimum = np.append(True, ~rises) & np.append(rises, True)
    is_peak = np.append(True, rises) & np.append(~rises, True)
    edges = np.concatenate([[-np.inf], places[is_minimum], [np.inf]])
    tops = places[is_peak]
    owners = np.searchsorted(edges, tops) - 1
    peaks, tolerances = np.full((2, len(edges) - 1), np.inf)
    peaks[owners] = tops
    tolerances[owners] = 2 * np.minimum(tops - edges[owners], edges[owners + 1] - tops)
    # An end bump without a peak borrows its neighbour's tolerance.
    return edges, peaks, tolerances[np.clip(np.arange(len(peaks)), owners[0], owners[-1])]
