"""Ranked pipelines for a table, each with its expected gain and the reason for it."""

from collections.abc import Callable, Sequence

import numpy as np

from counterpoise import profile
from counterpoise.search.pipeline import describe, is_resampled, without_resampling
from counterpoise.search.recommender.meta_model import MetaModel, shipped_meta_model
from counterpoise.search.recommender.trial_scores import TrialScores
from counterpoise.search.results import Recommendation
from counterpoise.types import Codes, Floats, Task
from counterpoise.wording import figure

N_RECOMMENDED = 5
# A third setting of one learner is a worse bet than the best of another.
MOST_OF_A_LEARNER = 2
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


def recommend(X: Floats, y: Codes, categorical: Sequence[int] = ()) -> list[Recommendation]:
    """Pipelines for classes from the measures alone, for a search that will try them itself."""
    measures = profile.quick_measures(X, y, categorical)
    return Recommender(shipped_meta_model("classification"), measures).recommendations()


class Recommender:
    """What a table's measures, and the trial fits at the positions `tried`, speak for."""

    def __init__(
        self,
        meta_model: MetaModel,
        measures: dict[str, float],
        tried: Sequence[int] = (),
        trial_scores: TrialScores | None = None,
    ) -> None:
        self.meta_model, self.measures = meta_model, measures
        self.meta_dataset, self.task = meta_model.meta_dataset, meta_model.meta_dataset.task
        self.merits = meta_model.expect(measures, tried, trial_scores)
        self.scores = (
            dict(zip(tried, trial_scores.scores.tolist(), strict=True)) if trial_scores else {}
        )

    def ranking(self) -> list[int]:
        """The positions of the best in order, with the best that resamples among them."""
        pipelines = self.meta_dataset.pipelines
        order = np.argsort(-self.merits, kind="stable").tolist()
        names = [pipelines[at].learner.name for at in order]
        best = [
            at
            for rank, at in enumerate(order)
            if names[:rank].count(names[rank]) < MOST_OF_A_LEARNER
        ][:N_RECOMMENDED]
        resampled = next(at for at in order if is_resampled(pipelines[at]))
        return sorted(
            {*best[: N_RECOMMENDED - (resampled not in best)], resampled}, key=order.index
        )

    def recommendations(self) -> list[Recommendation]:
        pipelines, found = self.meta_dataset.pipelines, []
        for at in self.ranking():
            plain = pipelines.index(without_resampling(pipelines[at]))
            found.append(
                Recommendation(
                    **dict(pipelines[at]),
                    expected_gain=gain(self.task, self.merits, at, self.meta_dataset.baseline),
                    resampling_gain=None
                    if at == plain
                    else gain(self.task, self.merits, at, plain),
                    trial_score=self.scores.get(at),
                    reason=" ".join(filter(None, [self._trial(at, plain), self._traits(at)])),
                )
            )
        return found

    def _trial(self, at: int, plain: int) -> str:
        if not self.scores:
            return "Nothing was tried on this table, so it ranks by how it did on others."
        metric = "RMSE" if self.task == "regression" else "average precision"
        if at not in self.scores:
            covariance = self.meta_model.covariance
            like = max(self.scores, key=lambda k: covariance[at, k] / covariance[k, k] ** 0.5)
            own, name = (describe(self.meta_dataset.pipelines[k]) for k in (at, like))
            name += " with other settings" * (name == own)
            return (
                f"It was not tried, but does well on the same tables as {name}, whose {metric} "
                f"in trial fits was {figure(self.scores[like])}."
            )
        opening = f"In trial fits its {metric} was {figure(self.scores[at])}"
        if at != plain and plain in self.scores:
            return f"{opening}, and {figure(self.scores[plain])} without resampling."
        if at != (baseline := self.meta_dataset.baseline) and baseline in self.scores:
            name = describe(self.meta_dataset.pipelines[baseline])
            return f"{opening}, and {figure(self.scores[baseline])} for {name}."
        return f"{opening}."

    def _traits(self, at: int) -> str:
        names = self.meta_dataset.measures
        place = self.meta_model.place(self.measures)
        effects = place * self.meta_model.slopes[:, at]
        traits: list[str] = []
        for measure in np.argsort(-effects):
            if names[measure] in _WORDS and effects[measure] >= LEAST_EFFECT and len(traits) < 2:
                low, high, show = _WORDS[names[measure]]
                value = show(self.measures[names[measure]])
                traits.append(f"{high if place[measure] > 0 else low} ({value})")
        return f"It suits tables with {' and '.join(traits)}." if traits else ""


def gain(task: Task, merits: Floats, at: int, over: int) -> float:
    """The share by which average precision rises, or RMSE falls."""
    ratio = float(merits[at] / merits[over])
    return round(1 - 1 / ratio if task == "regression" else ratio - 1, 3)
