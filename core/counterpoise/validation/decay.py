"""Whether what a model remembers of its subjects fades, as a stolen card's risk does."""

from typing import NamedTuple

import numpy as np

from counterpoise.types import Floats, Indices
from counterpoise.validation.evidence import QuickModelSample
from counterpoise.validation.features import FeatureOverrides, features_in_use
from counterpoise.validation.subjects import first_times
from counterpoise.validation.survey import Survey
from counterpoise.wording import figure

# A model is used for a while, and its labels come late: what it knows is about this old, as a
# share of the table's span.
USUAL_AGE = 0.2
# A category that a model remembers has so many values, which outlast that age in so many rows.
MIN_REMEMBERED_VALUES, MIN_LASTING_SHARE = 50, 0.8


class Gap(NamedTuple):
    length: float
    reason: str


def decay_gap(
    overrides: FeatureOverrides, survey: Survey, evidence: QuickModelSample, times: Floats
) -> Gap | None:
    """The time to leave before each test, if a quick model does clearly worse after it."""
    features = features_in_use(overrides, evidence.features(survey.features), evidence)
    # From the middle half of the rows, so that a stray date does not stretch it.
    length = USUAL_AGE * 2 * float(np.ptp(np.quantile(times, [0.25, 0.75])))
    categories = (name for name, each in features.items() if each.is_category)
    if not any(_are_lasting(survey.cells.codes(name), times, length) for name in categories):
        return None
    scores = evidence.after_a_gap(features, times[evidence.rows], length, overrides.half_life)
    if scores is None:
        return None
    near, far = (figure(score, 2) for score in scores)
    return Gap(
        length,
        "A gap of a fifth of the table's time precedes each test, as what is learnt fades: a quick "
        f"model's average precision fell from {near} on the next rows to {far} after that gap.",
    )


def _are_lasting(subjects: Indices, times: Floats, gap: float) -> bool:
    """Whether there are many, which stay. Where they come and go, folds already test new ones."""
    firsts = first_times(subjects, times)
    is_old = (firsts[subjects] < times - gap)[times >= np.median(times)]
    return len(firsts) >= MIN_REMEMBERED_VALUES and is_old.mean() >= MIN_LASTING_SHARE
