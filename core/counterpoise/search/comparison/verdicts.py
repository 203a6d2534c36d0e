"""A comparison's outcome in plain words."""

import math
from collections.abc import Mapping, Sequence

from counterpoise.search.comparison.results import PairTest
from counterpoise.tables.table import listed, quoted


def verdict(
    metric: str,
    means: Mapping[str, float],
    tests: Sequence[PairTest],
    n_datasets: int,
    alpha: float,
) -> str:
    """`means` has the best-ranked pipeline first."""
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
