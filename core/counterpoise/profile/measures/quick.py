"""A few scale-free measures of the rare class, cheap enough to compute before every search."""

from collections.abc import Sequence

import numpy as np

from counterpoise.decision.ranking import Ranking
from counterpoise.decision.ranking_metrics import roc_auc
from counterpoise.neighbors import Space, nearest
from counterpoise.profile.measures.example_types import EXAMPLE_TYPES, classify_examples, hvdm_space
from counterpoise.profile.rows.numeric_view import (
    REACH,
    Numbers,
    NumericView,
    discriminant,
    informative_features,
)
from counterpoise.profile.rows.sample import ClassSample, at_most
from counterpoise.profile.threads import without_library_threads
from counterpoise.types import Codes, Floats, Indices, Mask

QUICK_MEASURES = {
    "log_rows": "log10 of the rows",
    "log_rare_rows": "log10 of the rare class's rows",
    "log_features": "log10 of the features",
    "log_classes": "log2 of the classes",
    "log_imbalance": "log10 of the largest class over the rare class",
    "category_share": "share of features that are categories",
    "discrete_share": "share of features with at most 10 values",
    "missing_share": "share of cells that are empty",
    "long_tail_share": "share of features that are numbers with a skewness beyond 2",
    "safe": "share of rare rows that are safe",
    "borderline": "share of rare rows that are borderline",
    "rare": "share of rare rows that are in an isolated pair",
    "outlier": "share of rare rows that have no classmate near",
    "overlap": "distance from a rare row to its own class over that plus distance to others",
    "column_auc": "held-out ROC AUC of the best single column",
    "linear_auc": "held-out ROC AUC of a linear model",
    "neighbor_auc": "held-out ROC AUC of nearest neighbours",
}

MIN_RARE_ROWS = 10
MAX_TYPED_ROWS = 200
MAX_ROWS_A_SIDE = 600
MAX_FEATURES = 400
MAX_REFERENCE_CELLS = 600_000
MAX_REFERENCE_ROWS = 30_000
N_FOLDS = 5


@without_library_threads
def quick_measures(X: Floats, y: Codes, categorical: Sequence[int] = ()) -> dict[str, float]:
    """The measures named in `QUICK_MEASURES`: always finite, and the same on every call.

    The rare class is the smallest that has 10 rows, short of the largest class. Its example
    types are judged in a uniform sample of a large table, which keeps the class shares, and
    a very wide table is judged by 400 of its features.
    """
    rng = np.random.default_rng(0)
    counts = np.bincount(y)
    rare = _rare_class(counts)
    is_rare = (y == rare).astype(np.intp)
    n_reference = np.clip(MAX_REFERENCE_CELLS // max(X.shape[1], 1), 3_000, MAX_REFERENCE_ROWS)
    reference = at_most(np.arange(len(y)), int(n_reference), rng)
    sides = ClassSample.with_quotas(is_rare, np.full(2, MAX_ROWS_A_SIDE), rng).rows
    rows = np.union1d(reference, sides)
    dense = X[rows]
    n_features = dense.shape[1]
    if n_features > MAX_FEATURES:
        kept = at_most(np.arange(n_features), MAX_FEATURES, rng)
        dense, categorical = dense[:, kept], np.flatnonzero(np.isin(kept, categorical)).tolist()
    reference, sides = np.searchsorted(rows, reference), np.searchsorted(rows, sides)
    sizes = {
        "log_rows": np.log10(len(y)),
        "log_rare_rows": np.log10(counts[rare]),
        "log_features": np.log10(max(n_features, 1)),
        "log_classes": np.log2(np.count_nonzero(counts)),
        "log_imbalance": np.log10(counts.max() / counts[rare]),
    }
    measures = (
        sizes
        | _column_kinds(dense[at_most(reference, 2_000, rng)], categorical)
        | _neighborhoods(dense, is_rare[rows], categorical, reference, rng)
        | _separability(dense[sides], is_rare[rows[sides]], categorical, rng)
    )
    return {name: float(measures[name]) for name in QUICK_MEASURES}


def _rare_class(counts: Indices) -> int:
    smaller = np.argsort(counts, kind="stable")[:-1]
    large_enough = smaller[counts[smaller] >= MIN_RARE_ROWS]
    return int(large_enough[0] if len(large_enough) else smaller[-1])


def _column_kinds(X: Floats, categorical: Sequence[int]) -> dict[str, float]:
    width = max(X.shape[1], 1)
    is_discrete = (np.diff(np.sort(X, axis=0), axis=0) > 0).sum(axis=0) < 10
    is_discrete[list(categorical)] = True
    view = NumericView.fit(X[:, ~is_discrete], np.zeros(len(X), dtype=np.intp), ())
    numbers = view.transform(X[:, ~is_discrete])[:, : len(view.centers)]
    return {
        "category_share": len(categorical) / width,
        "discrete_share": is_discrete.sum() / width,
        "missing_share": np.isnan(X).sum() / (len(X) * width),
        "long_tail_share": np.sum(np.abs((numbers**2 * numbers).mean(axis=0)) > 2) / width,
    }


def _neighborhoods(
    X: Floats,
    is_rare: Codes,
    categorical: Sequence[int],
    reference: Indices,
    rng: np.random.Generator,
) -> dict[str, float]:
    space = hvdm_space(X, is_rare, categorical)
    rare_rows = np.flatnonzero(is_rare)
    typed = at_most(rare_rows, MAX_TYPED_ROWS, rng)
    types = classify_examples(space, is_rare, typed, among=reference).types
    shares = np.bincount(types, minlength=len(EXAMPLE_TYPES)) / len(typed)
    measures: dict[str, float] = dict(zip(EXAMPLE_TYPES, shares, strict=True))
    if len(rare_rows) < 2:
        return measures | {"overlap": 0.5}
    # With as many others as classmates, 0.5 means no structure whatever the imbalance.
    others = at_most(np.flatnonzero(is_rare == 0), len(typed), rng)
    to_own, to_other = (nearest(space, 1, typed, among)[1].sum() for among in (typed, others))
    return measures | {"overlap": to_own / (to_own + to_other) if to_own + to_other else 0.5}


def _separability(
    X: Floats, is_rare: Codes, categorical: Sequence[int], rng: np.random.Generator
) -> dict[str, float]:
    view = NumericView.fit(X, is_rare, categorical).transform(X)
    if view.shape[1] == 0 or np.bincount(is_rare).min() < 2:
        return dict.fromkeys(("column_auc", "linear_auc", "neighbor_auc"), 0.5)
    view = np.clip(view, -REACH, REACH)
    folds = np.empty_like(is_rare)
    folds[np.lexsort((rng.random(len(X)), is_rare))] = np.arange(len(X)) % N_FOLDS
    truth = is_rare == 1
    tests = [folds == fold for fold in range(N_FOLDS) if len(set(truth[folds == fold])) == 2]
    aucs = [_fold_aucs(view, truth, test) for test in tests] or [[0.5, 0.5]]
    column_auc, linear_auc = np.mean(aucs, axis=0)
    k = min(15, len(X) - 1)
    neighbors, _ = nearest(Space.fit(view.astype(float), (), metric="euclidean"), k)
    votes = truth[neighbors] @ (1 / np.arange(2, k + 2))
    return {"column_auc": column_auc, "linear_auc": linear_auc, "neighbor_auc": _auc(votes, truth)}


def _fold_aucs(view: Numbers, truth: Mask, test: Mask) -> list[float]:
    rare, rest = view[~test & truth], view[~test & ~truth]
    kept = informative_features(rare, rest)
    direction = discriminant(rare[:, kept], rest[:, kept])
    best = view[test, kept[0]] * np.sign(rare[:, kept[0]].mean() - rest[:, kept[0]].mean())
    return [_auc(best, truth[test]), _auc(view[test][:, kept] @ direction, truth[test])]


def _auc(scores: Floats, truth: Mask) -> float:
    return roc_auc(Ranking.of(scores, truth, np.ones(len(truth))))
