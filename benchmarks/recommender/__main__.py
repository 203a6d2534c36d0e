"""Score the recommender on families of tables that it has not seen, or rebuild its files.

python -m benchmarks.recommender DATA_FOLDER DOWNLOADS_FOLDER [development | set_aside | write]
"""

import sys
from dataclasses import dataclass
from importlib.resources import files
from itertools import combinations

import numpy as np

from benchmarks.harness import print_row
from benchmarks.recommender.grid import FOREST, GRIDS, TRIED, result_of
from benchmarks.recommender.tables import listed_tables
from counterpoise.profile import QUICK_MEASURES
from counterpoise.search.recommender.advice import Recommender, gain
from counterpoise.search.recommender.meta_model import (
    MetaDataset,
    MetaExample,
    MetaModel,
    family_weights,
)
from counterpoise.search.recommender.trial_scores import TrialScores, judge

CREDIT = (
    "Figures measured on public tables from UCI, KEEL, ADBench, StatLib, Torgo's regression "
    "collections and the R data sets. benchmarks/recommender/tables.csv names each."
)
GAIN_BANDS = (-1, 0, 0.03, 0.1, 0.25, np.inf)


@dataclass
class Outcome:
    """A table's trial fits, and each pipeline's score on its unseen rows as a share of the best.

    `chance` is the regret that the luck of those rows leaves to one who knows the true scores, for
    a first pick and for three.
    """

    family: str
    split: str
    measures: dict
    tried: list
    trial_scores: TrialScores
    scores: np.ndarray
    chance: list


def outcome_of(listed, *folders):
    found = result_of(listed, *folders)
    judged = [judge(found["unseen"], one) for one in found["predictions"].values()]
    merits = np.array([one[0] for one in judged]) ** (-1 if listed.task == "regression" else 1)
    merits /= merits.max()
    # A pipeline that refuses the table counts as the worst.
    scores = np.full(len(GRIDS[listed.task]), merits.min())
    scores[list(found["predictions"])] = merits
    influence = np.array([one[1] for one in judged])
    luck = np.random.default_rng(0).multivariate_normal(
        np.zeros(len(influence)), influence @ influence.T, 500
    )
    again = (merits * np.exp(luck))[:, np.argsort(-merits)]
    chance = [np.mean(1 - again[:, :size].max(axis=1) / again.max(axis=1)) for size in (1, 3)]
    trial_scores = TrialScores.of(found["held_out"], list(found["tried"].values()))
    known = found["measures"], list(found["tried"]), trial_scores
    return Outcome(listed.family, listed.split, *known, scores, chance)


def experience_of(task, outcomes):
    cases = [
        MetaExample(
            family=one.family,
            measures=np.round([one.measures[name] for name in QUICK_MEASURES], 3),
            scores=one.scores.round(3),
        )
        for one in outcomes
    ]
    return MetaDataset(
        task=task,
        credit=CREDIT,
        measures=list(QUICK_MEASURES),
        pipelines=GRIDS[task],
        tried=TRIED[task],
        baseline=GRIDS[task].index(FOREST),
        cases=cases,
    )


def best_fixed(outcomes, size):
    """The set of pipelines whose best member did best on these tables."""
    scores = np.array([one.scores for one in outcomes])
    sets = np.array(list(combinations(range(scores.shape[1]), size)))
    weights = family_weights([one.family for one in outcomes])
    return sets[(weights @ scores[:, sets].max(axis=2)).argmax()]


def assess(task, own, others):
    """Each way's regret for one and for three, and the shown and true gains."""
    meta_model = MetaModel.fit(experience_of(task, others))
    advice = Recommender(meta_model, own.measures, own.tried, own.trial_scores)
    by_trials = np.argsort(own.trial_scores.scores * (1 if task == "regression" else -1))
    orders = {
        "Measures alone": Recommender(meta_model, own.measures).ranking(),
        "Trial fits alone": np.array(own.tried)[by_trials],
        "Recommended": advice.ranking(),
    }
    choices = {"Best fixed choice": [best_fixed(others, size) for size in (1, 3)]}
    choices |= {way: [order[:1], order[:3]] for way, order in orders.items()}
    regrets = {way: [1 - own.scores[at].max() for at in both] for way, both in choices.items()}
    gains = [
        [
            gain(task, merits, at, advice.meta_dataset.baseline)
            for merits in (advice.merits, own.scores)
        ]
        for at in advice.ranking()
    ]
    return regrets | {"Chance alone": own.chance}, gains


def report(task, outcomes, split):
    """Each family of `split` is judged after learning from the other development families."""
    judged = [one for one in outcomes if one.split == split]
    found = [
        assess(
            task, own, [o for o in outcomes if o.split == "development" and o.family != own.family]
        )
        for own in judged
    ]
    families = np.array([one.family for one in judged])

    def by_family(way):
        regrets = np.array([one[way] for one, _ in found])
        return np.array([regrets[families == name].mean(axis=0) for name in np.unique(families)])

    fixed = by_family("Best fixed choice")
    draws = np.random.default_rng(0).integers(len(fixed), size=(2_000, len(fixed)))
    title = f"{task}, {len(fixed)} families"
    print_row(title, "First", "Of fixed (90% interval)", "Three", "Of fixed (90% interval)")
    for way in found[0][0]:
        regrets, cells = by_family(way), []
        low, high = np.quantile(regrets[draws].sum(1) / fixed[draws].sum(1), [0.05, 0.95], axis=0)
        for at, mean in enumerate(regrets.mean(axis=0)):
            ratio = mean / fixed[:, at].mean()
            cells += f"{mean:.2%}", f"{ratio:.2f} ({low[at]:.2f} to {high[at]:.2f})"
        print_row(way, *cells)
    shown, true = np.concatenate([gains for _, gains in found]).T
    print_row("Shown gain", "Recommendations", "Mean shown", "Mean on unseen rows")
    bands = np.digitize(shown, GAIN_BANDS[1:])
    for band in np.unique(bands):
        means = (f"{values[bands == band].mean():+.1%}" for values in (shown, true))
        print_row(f"from {GAIN_BANDS[band]:.0%}", int(np.sum(bands == band)), *means)
    print(f"Correlation of shown and true gain: {np.corrcoef(shown, true)[0, 1]:.2f}\n")


def write(task, outcomes):
    stored = experience_of(task, outcomes).model_dump_json(exclude_defaults=True)
    for start in ('{"family"', '{"learner"', '{"resampler"'):
        stored = stored.replace("," + start, ",\n" + start)
    (files("counterpoise.search.recommender") / f"{task}.json").write_text(stored + "\n")


def main(data, downloads, command="development"):
    for task in GRIDS:
        outcomes = [
            outcome_of(listed, data, downloads)
            for listed in listed_tables()
            if listed.task == task and (command != "development" or listed.split == command)
        ]
        if command == "write":
            write(task, outcomes)
        else:
            report(task, outcomes, command)


if __name__ == "__main__":
    main(*sys.argv[1:])
