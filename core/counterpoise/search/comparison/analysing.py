"""From each fold's scores to ranks, tests and a verdict."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import rankdata

from counterpoise.decision import LOWER_IS_BETTER
from counterpoise.search.comparison.results import Analysis, Friedman, PairTest, Score
from counterpoise.search.comparison.significance import corrected_t, friedman, holm, signed_rank
from counterpoise.types import Floats
from counterpoise.wording import listed, quoted

# Errors in the target's unit are compared by their ratio, or the largest unit would decide.
IN_TARGET_UNITS = frozenset({"sera", "rmse", "mae"})
# Scores that differ only by rounding error tie.
DIGITS = 12


def analyse(metric: str, scores: Sequence[Score], n_folds: int, alpha: float) -> Analysis:
    """A dataset counts only if every pipeline has a score on it."""
    by_dataset: dict[str, list[Score]] = {}
    for score in scores:
        by_dataset.setdefault(score.dataset, []).append(score)
    whole = [row for row in by_dataset.values() if all(s.value is not None for s in row)]
    if not whole:
        reason = f"No dataset has a score in {metric} for every pipeline."
        return Analysis(
            metric=metric,
            verdict=f"There is no verdict. {reason}",
            ranks={},
            means={},
            friedman=Friedman(reason=reason),
            tests=[],
            scores=list(scores),
        )
    names = [score.pipeline for score in whole[0]]
    values = np.array([[score.value for score in row] for row in whole], dtype=float)
    merits = _merits(metric, values)
    ranks = rankdata(-merits, axis=1).mean(axis=0)
    order = np.lexsort((-merits.mean(axis=0), ranks))
    means = {names[at]: float(values[:, at].mean()) for at in order}
    if len(whole) == 1:
        folds = np.array([score.folds for score in whole[0]], dtype=float).T
        trials = _merits(metric, folds[~np.isnan(folds).any(axis=1)])
    else:
        trials = merits
    tests = _pair_tests(means, trials[:, order], n_folds if len(whole) == 1 else None, alpha)
    return Analysis(
        metric=metric,
        verdict=verdict(metric, means, tests, len(whole), alpha),
        ranks={names[at]: float(ranks[at]) for at in order},
        means=means,
        friedman=friedman(merits),
        tests=tests,
        scores=list(scores),
    )


def _merits(metric: str, values: Floats) -> Floats:
    """Scores on a scale that datasets share, on which higher is better."""
    if metric in IN_TARGET_UNITS:
        values = np.log(np.maximum(values, 1e-300))
    return (-values if metric in LOWER_IS_BETTER else values).round(DIGITS)


def _pair_tests(
    means: Mapping[str, float], trials: Floats, n_folds: int | None, alpha: float
) -> list[PairTest]:
    """The rows of `trials` are datasets or, given `n_folds`, the folds of one dataset."""
    pairs = list(combinations(means, 2))
    gains = [(first - second).round(DIGITS) for first, second in combinations(trials.T, 2)]
    found = [signed_rank(gain) if n_folds is None else corrected_t(gain, n_folds) for gain in gains]
    corrected = holm(np.array([p_value for p_value, _ in found]))
    return [
        PairTest(
            first=first,
            second=second,
            wins=int((gain > 0).sum()),
            ties=int((gain == 0).sum()),
            losses=int((gain < 0).sum()),
            difference=means[first] - means[second],
            test="wilcoxon" if n_folds is None else "corrected_t",
            p_value=p_value,
            p_holm=p_holm,
            winner=None if p_holm >= alpha else first if lean > 0 else second,
        )
        for (first, second), gain, (p_value, lean), p_holm in zip(
            pairs, gains, found, corrected, strict=True
        )
    ]


def verdict(
    metric: str,
    means: Mapping[str, float],
    tests: Sequence[PairTest],
    n_datasets: int,
    alpha: float,
) -> str:
    """The outcome in plain words. `means` has the best-ranked pipeline first."""
    where = "this dataset" if n_datasets == 1 else f"these {n_datasets} datasets"
    if not any(test.wins or test.losses for test in tests):
        return f"The pipelines score exactly the same in {metric} on {where}."
    leader = next(iter(means))
    own = [test for test in tests if test.first == leader]
    sentences = [f"{quoted(leader)} ranks first in {metric} on {where}, at {means[leader]:.4g}."]
    if beaten := [test.second for test in own if test.winner == leader]:
        sentences.append(f"It is significantly better than {listed(beaten)}.")
    if close := [test.second for test in own if test.winner is None]:
        sentences.append(f"Its lead over {listed(close)} could be chance.")
    if better := [test.second for test in own if test.winner == test.second]:
        sentences.append(f"By the size of the differences, it is worse than {listed(better)}.")
    # Even a clean sweep of n datasets has a p-value of 2 / 2^n.
    needed = math.floor(math.log2(2 * len(tests) / alpha)) + 1
    if 1 < n_datasets < needed and not beaten:
        sentences.append(
            f"No difference can be significant with fewer than {needed} datasets. Add some, or "
            "compare on one at a time, which tests over its folds."
        )
    return " ".join(sentences)
