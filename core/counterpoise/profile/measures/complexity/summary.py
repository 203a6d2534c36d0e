"""Gathers the measures over the whole table, over pairs of classes and for each class.

References
----------
Lorena et al. (2019), "How complex is your classification problem?"; Barella et al. (2018),
"Data complexity measures for imbalanced classification tasks".
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from counterpoise.errors import ClassTooSmallError
from counterpoise.profile.measures.complexity import overlap
from counterpoise.profile.measures.complexity.linearity import fit_lines
from counterpoise.profile.measures.complexity.neighborhood import row_values
from counterpoise.profile.measures.imbalance import balance_measures
from counterpoise.profile.results import MeasureUncertainty
from counterpoise.profile.rows.numeric_view import NumericView
from counterpoise.profile.rows.sample import ClassSample, at_most
from counterpoise.profile.threads import without_library_threads
from counterpoise.threads import in_threads
from counterpoise.types import Codes, Floats

MEASURES = (
    *("F1", "F1v", "F2", "F3", "F4", "L1", "L2", "L3", "N1", "N2", "N3", "N4", "T1", "LSC"),
    *("density", "clsCoef", "hubs", "T2", "T3", "T4", "C1", "C2"),
)
CLASS_MEASURES = ("F2", "F3", "F4", "L1", "L2", "L3", "N1", "N2", "N3", "N4", "T1")
MAX_WHOLE_ROWS = 5_000
DEFAULT_SAMPLE_SIZE = 2_000
MAX_PAIRS = 45

Values = dict[str, float]


@dataclass(frozen=True)
class Complexity:
    """The measures. `by_class` is keyed by code, and lacks a class of a single row."""

    overall: Values
    by_class: dict[int, Values]
    spread: dict[str, MeasureUncertainty]
    sample: ClassSample


@without_library_threads
def measure_complexity(
    X: Floats,
    y: Codes,
    categorical: Sequence[int] = (),
    *,
    sample_size: int | None = None,
    seed: int = 0,
) -> Complexity:
    """All 22 measures of a table in which at least one feature varies."""
    counts = np.bincount(y)
    measurable = [int(code) for code in np.flatnonzero(counts >= 2)]
    if len(measurable) < 2:
        raise ClassTooSmallError("Complexity needs two classes of at least two rows each.")
    rng = np.random.default_rng(seed)
    if sample_size is None:
        sample_size = len(y) if len(y) <= MAX_WHOLE_ROWS else DEFAULT_SAMPLE_SIZE
    sample = ClassSample.draw(y, sample_size, rng)
    for_columns, for_rows = rng.spawn(2)
    # Side by side, so that one that keeps to a single core leaves the rest to the other.
    halves: list[Callable[[], Any]] = [
        lambda: _column_measures(X, y, categorical, measurable, for_columns),
        lambda: row_values(X, y, categorical, sample, for_rows),
    ]
    (overall, pairs, by_class), by_row = in_threads(lambda at: halves[at](), 2)
    local, errors, local_by_class = _row_measures(by_row, sample)
    overall |= local | balance_measures(counts)
    overall |= {name: float(np.mean([pair[name] for pair in pairs])) for name in pairs[0]}
    for code, values in by_class.items():
        values |= {name: means[code] for name, means in local_by_class.items()}
    return Complexity(
        _in_order(overall, MEASURES),
        {code: _in_order(values, CLASS_MEASURES) for code, values in by_class.items()},
        {name: _spread(name, {} if sample.is_whole else errors, pairs) for name in MEASURES},
        sample,
    )


def _column_measures(
    X: Floats, y: Codes, categorical: Sequence[int], measurable: list[int], rng: np.random.Generator
) -> tuple[Values, list[Values], dict[int, Values]]:
    """The measures of the whole table, of each pair of classes and of each class."""
    view = NumericView.fit(X, y, categorical).transform(X)
    classes = [overlap.ClassSummary.of(view, np.flatnonzero(y == c)) for c in range(y.max() + 1)]
    all_pairs = list(combinations(measurable, 2))
    drawn = [all_pairs[at] for at in at_most(np.arange(len(all_pairs)), MAX_PAIRS, rng)]
    sides = [(classes[first].rows, classes[second].rows) for first, second in drawn]
    if len(classes) > 2:
        sides += [(classes[code].rows, np.flatnonzero(y != code)) for code in measurable]
    margins = fit_lines(view, sides, rng)
    class_margins = [own for own, _ in margins[len(drawn) :]] or margins[0]

    def of_pair(at: int) -> Values:
        first, second = (classes[code] for code in drawn[at])
        both = margins[at][0] + margins[at][1]
        return overlap.pair_overlap(view, first, second) | both.measures()

    def of_class(at: int) -> Values:
        code = measurable[at]
        others = classes[:code] + classes[code + 1 :]
        return overlap.class_overlap(view, classes[code], others) | class_margins[at].measures()

    pairs = in_threads(of_pair, len(drawn))
    by_class = dict(zip(measurable, in_threads(of_class, len(measurable)), strict=True))
    overall = {"F1": overlap.fisher_ratio(classes)} | overlap.dimensionality(classes, X.shape[1])
    return overall, pairs, by_class


def _row_measures(
    values: dict[str, Floats], sample: ClassSample
) -> tuple[Values, Values, dict[str, Floats]]:
    """Weighted means of per-row values, their standard errors, and their means by class."""
    to_friend = values.pop("to_friend")
    to_both = to_friend + values.pop("to_enemy")
    overall = {name: sample.mean(rows) for name, rows in values.items()}
    errors = {name: sample.standard_error(rows) for name, rows in values.items()}
    by_class = {name: sample.class_means(rows) for name, rows in values.items()}
    # When every row has a twin in each class, neither class is nearer: 0.5.
    tiny = np.finfo(float).tiny
    scale = sample.mean(to_both) + 2 * tiny
    overall["N2"] = (sample.mean(to_friend) + tiny) / scale
    errors["N2"] = sample.standard_error(to_friend - overall["N2"] * to_both) / scale
    by_class["N2"] = (sample.class_means(to_friend) + tiny) / (
        sample.class_means(to_both) + 2 * tiny
    )
    return overall, errors, by_class


def _spread(name: str, errors: Values, pairs: list[Values]) -> MeasureUncertainty:
    reasons = [] if name in errors else ["It is measured on every row."]
    over_pairs = None
    if name not in pairs[0]:
        reasons.append("It is not an average over pairs of classes.")
    elif len(pairs) == 1:
        reasons.append("There is only one pair of classes.")
    else:
        over_pairs = float(np.std([pair[name] for pair in pairs], ddof=1))
    return MeasureUncertainty(
        sampling=errors.get(name), class_pairs=over_pairs, reason=" ".join(reasons)
    )


def _in_order(values: Values, names: Sequence[str]) -> Values:
    return {name: float(values[name]) for name in names}
