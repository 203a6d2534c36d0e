"""Validate the recommender on families that it has not seen, and with --write, rebuild its file.

python -m benchmarks.recommender DATA_FOLDER [--write]
"""

import sys
from importlib.resources import files
from itertools import combinations

import numpy as np

from benchmarks.harness import print_row
from benchmarks.recommender.grid import BASELINE, GRID, fill, result_path
from benchmarks.recommender.tables import families, load
from counterpoise.decision import score
from counterpoise.profile import QUICK_MEASURES, quick_measures
from counterpoise.search.recommender.experience import Case, Experience, Forecaster


def gather(folder):
    """A pipeline's score is the mean of its cross-validated and its test average precision."""
    cases = []
    for name, family in families(folder).items():
        X, _, y, y_test, categorical = load(folder, name)
        scores = []
        for pipeline in GRID:
            with np.load(result_path(name, pipeline)) as found:
                pairs = ((y, found["held_out"]), (y_test, found["refitted"]))
                scores.append(np.mean([score("average_precision", *pair) for pair in pairs]))
        measures = np.round(list(quick_measures(X, y, categorical).values()), 3)
        cases.append(
            Case(family=family, measures=measures, scores=np.round(scores / max(scores), 3))
        )
    return Experience(
        measures=list(QUICK_MEASURES), pipelines=GRID, baseline=GRID.index(BASELINE), cases=cases
    )


def best_fixed(forecaster, size):
    """The set of pipelines whose best member did best on the forecaster's own tables."""
    scores = forecaster.scores
    sets = np.array(list(combinations(range(scores.shape[1]), size)))
    return sets[(forecaster.weights @ scores[:, sets].max(axis=2)).argmax()]


def regrets(experience):
    """For each way of choosing, its mean regret on each public family when that is left out."""
    found = {}
    for family in sorted({case.family for case in experience.cases} - {"generated"}):
        others = [case for case in experience.cases if case.family != family]
        forecaster = Forecaster.fit(experience.model_copy(update={"cases": others}))
        fixed = {size: best_fixed(forecaster, size) for size in (1, 3)}
        own = {}
        for case in (case for case in experience.cases if case.family == family):
            order = forecaster.rank(dict(zip(experience.measures, case.measures, strict=True)))
            choices = {
                "SMOTE and a forest": [experience.baseline],
                "Best fixed one": fixed[1],
                "Recommended first": order[:1],
                "Best fixed three": fixed[3],
                "Recommended three": order[:3],
            }
            for way, chosen in choices.items():
                own.setdefault(way, []).append(1 - max(case.scores[at] for at in chosen))
        for way, values in own.items():
            found.setdefault(way, []).append(np.mean(values))
    return found


def main(folder, *options):
    fill(folder)
    experience = gather(folder)
    print(f"{len(experience.cases)} tables, {len(GRID)} pipelines")
    print_row("Choice", "Families", "Mean regret", "Standard error")
    for way, values in regrets(experience).items():
        error = np.std(values, ddof=1) / len(values) ** 0.5
        print_row(way, len(values), f"{np.mean(values):.1%}", f"{error:.1%}")
    if "--write" in options:
        stored = experience.model_dump_json(exclude_defaults=True)
        for start in ('{"family"', '{"learner"', '{"resampler"'):
            stored = stored.replace("," + start, ",\n" + start)
        (files("counterpoise.search.recommender") / "experience.json").write_text(stored + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
