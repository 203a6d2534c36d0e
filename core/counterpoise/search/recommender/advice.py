"""Ranked pipelines for a table, each with its expected gain and the reason for it."""

from collections.abc import Callable, Sequence

import numpy as np

from counterpoise import profile
from counterpoise.search.pipeline import describe, is_resampled
from counterpoise.search.recommender.experience import Forecaster, shipped_forecaster
from counterpoise.search.results import Recommendation
from counterpoise.types import Codes, Matrix

N_RECOMMENDED = 5
HEDGE = "It ranks above its expected gain, since it does best where those before it fail."
SLOW_ON_TEXT = ("neural_network", "knn", "svm")
# A measure that moves a pipeline's lead by less than this is no reason.
LEAST_EFFECT = 0.003

# For each measure: its words when below and above usual, and how its value is shown.
_WORDS: dict[str, tuple[str, str, Callable[[float], str]]] = {
    "log_rows": ("few rows", "many rows", lambda value: f"{10**value:,.0f}"),
    "log_rare_rows": ("few rare rows", "many rare rows", lambda value: f"{10**value:,.0f}"),
    "log_features": ("few features", "many features", lambda value: f"{10**value:,.0f}"),
    "log_classes": ("few classes", "several classes", lambda value: f"{2**value:.0f}"),
    "log_imbalance": ("mild imbalance", "strong imbalance", lambda value: f"{10**value:.0f} to 1"),
    "category_share": ("few categories", "many categories", "{:.0%} of features".format),
    "discrete_share": ("fine-grained features", "coarse features", "{:.0%} have few values".format),
    "long_tail_share": ("few long tails", "long tails", "{:.0%} of features".format),
    "safe": ("few safe rare rows", "many safe rare rows", "{:.0%}".format),
    "borderline": ("few borderline rare rows", "many borderline rare rows", "{:.0%}".format),
    "rare": ("few rare rows in isolated pairs", "rare rows in isolated pairs", "{:.0%}".format),
    "outlier": ("few lone rare rows", "many lone rare rows", "{:.0%}".format),
    "overlap": ("a compact rare class", "classes that overlap", "overlap {:.2f}".format),
    "column_auc": ("no telling column", "one telling column", "ROC AUC {:.2f}".format),
    "linear_auc": ("little linear signal", "a strong linear signal", "ROC AUC {:.2f}".format),
    "neighbor_auc": ("neighbours that say little", "telling neighbours", "ROC AUC {:.2f}".format),
}


def recommend(X: Matrix, y: Codes, categorical: Sequence[int] = ()) -> list[Recommendation]:
    """The best first. Each further one is the best hedge, and at least one resamples."""
    forecaster, measures = shipped_forecaster(), profile.quick_measures(X, y, categorical)
    experience, expected = forecaster.experience, forecaster.expect(measures)
    barred = SLOW_ON_TEXT if measures["has_text"] else ()
    ranked = forecaster.rank(measures)
    order = [at for at in ranked if experience.pipelines[at].learner.name not in barred]
    order = order[:N_RECOMMENDED]
    resampled = [at for at, pipeline in enumerate(experience.pipelines) if is_resampled(pipeline)]
    if not set(order) & set(resampled):
        order[-1] = resampled[expected[resampled].argmax()]
    outdone = [at for rank, at in enumerate(order) if expected[at] < expected[order[rank:]].max()]
    return [
        Recommendation(
            **dict(experience.pipelines[at]),
            expected_gain=round(expected[at] / expected[experience.baseline] - 1, 3),
            reason=_reason(forecaster, measures, at) + (f" {HEDGE}" if at in outdone else ""),
        )
        for at in order
    ]


def _reason(forecaster: Forecaster, measures: dict[str, float], at: int) -> str:
    names, place = forecaster.experience.measures, forecaster.place(measures)
    effects = place * (forecaster.slopes[:, at] - forecaster.slopes.mean(axis=1))
    traits: list[str] = []
    for measure in np.argsort(-effects):
        if names[measure] in _WORDS and effects[measure] >= LEAST_EFFECT and len(traits) < 2:
            low, high, show = _WORDS[names[measure]]
            traits.append(
                f"{high if place[measure] > 0 else low} ({show(measures[names[measure]])})"
            )
    name = describe(forecaster.experience.pipelines[at])
    if not traits:
        return f"No measure of this table sets {name} apart from how it usually does."
    return f"The table has {' and '.join(traits)}, where {name} ranks higher than usual."
