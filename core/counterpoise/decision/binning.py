"""The bins in which predictions are set beside what came true."""

import numpy as np

from counterpoise.types import Floats, Indices

N_CALIBRATION_BINS = 10


def bin_rows(predicted: Floats, weights: Floats, *, are_probabilities: bool) -> list[Indices]:
    """The rows of each bin, from the lowest predictions up. Equal predictions share a bin.

    Bins hold about equal weight. For probabilities, half of that goes by the expected positives,
    or else a rare class's high scores would all fall into the last bin.
    """
    mass = weights / weights.sum()
    if are_probabilities:
        mass = mass + weights * predicted / (weights @ predicted or 1.0)
    order = np.argsort(predicted)
    running = np.cumsum(mass[order])
    ends = np.searchsorted(running, np.linspace(0, running[-1], N_CALIBRATION_BINS + 1)[1:-1])
    bins = np.searchsorted(np.unique(predicted[order[ends]]), predicted)
    return [np.flatnonzero(bins == code) for code in np.unique(bins[weights > 0])]
