"""Puts the evidence on small disjuncts into one result."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances, silhouette_score

from counterpoise.neighbors import Space, nearest
from counterpoise.notices import Notice
from counterpoise.profile.measures.disjuncts.groups import (
    SMALL_LEAF,
    candidate_groups,
    special_cases,
    suspected_noise,
)
from counterpoise.profile.measures.disjuncts.rules import describe_group
from counterpoise.profile.measures.disjuncts.trees import N_FOLDS, grow_leaves
from counterpoise.profile.measures.example_types import SAFE, TypedExamples
from counterpoise.profile.results import Disjunct, SmallDisjuncts, Subclusters, SuspectRow
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.numeric_view import REACH, Numbers, NumericView
from counterpoise.profile.rows.sample import ClassSample, at_most
from counterpoise.types import Codes, Floats, Indices, Mask

MAX_CANDIDATES = 100
# A rule that covers more of the class than this describes a region that is not small.
MAX_COVERED_ROWS = 150
MAX_CLUSTERS = 8
MIN_SILHOUETTE = 0.25
MAX_FIT_ROWS = 600


def find_disjuncts(
    data: LabelledRows,
    view: NumericView,
    sample: ClassSample,
    examples: TypedExamples,
    watched: Indices,
    all_neighbors: Indices,
    rng: np.random.Generator,
    warnings: list[str],
) -> SmallDisjuncts:
    """`watched` and `all_neighbors` come from `rows_to_watch`."""
    all_leaves = grow_leaves(view.transform(data.X), data.y, watched, rng, data.folds(N_FOLDS))
    leaves = all_leaves.first(len(sample.rows))
    sizes = leaves.held_out(leaves.sizes)
    shares = sample.class_means((sizes <= SMALL_LEAF).astype(float))
    is_wrong = leaves.held_out(leaves.predictions) != sample.y
    by_class = [candidate_groups(data.y, sample, examples, leaves, code) for code in data.rare]
    groups = []
    if any(by_class):
        numbers = view.transform(data.X)
        numbers.clip(-REACH, REACH, out=numbers)
        for found in filter(None, by_class):
            groups += special_cases(found, numbers, data.y, sample, examples, rng)
    is_suspect = suspected_noise(data.y, watched, all_neighbors, all_leaves)
    is_suspect &= ~np.isin(watched, [row for found in by_class for group in found for row in group])
    suspects = np.flatnonzero(is_suspect)[np.argsort(watched[is_suspect])]
    return SmallDisjuncts(
        share=np.average(shares[data.rare], weights=data.target.counts[data.rare]),
        share_by_class=data.by_class(shares.tolist()),
        tree_recall=data.by_class(sample.class_means(1.0 - is_wrong).tolist()),
        error_concentration=error_concentration(sizes, is_wrong, sample.weights),
        subclusters={
            data.keys[code]: find_subclusters(view.transform(data.X[data.y == code]), rng)
            for code in data.rare
        },
        candidates=_described(data, groups, rng, warnings),
        suspected_noise=[
            SuspectRow(
                row=data.row_numbers[row],
                label=data.label_of(row),
                resembles=data.commonest_label(neighbors[data.y[neighbors] != data.y[row]]),
            )
            for row, neighbors in zip(watched[suspects], all_neighbors[suspects], strict=True)
        ],
    )


def error_concentration(leaf_sizes: Indices, is_wrong: Mask, weights: Floats) -> float | None:
    """How far errors gather in the smallest leaves (Weiss and Hirsh 2000), if there are any."""
    if is_wrong.all() or not is_wrong.any():
        return None
    _, pools = np.unique(leaf_sizes, return_inverse=True)
    right, wrong = (
        np.cumsum([0, *np.bincount(pools, weights * kind)]) for kind in (~is_wrong, is_wrong)
    )
    return float(2 * np.trapezoid(wrong / wrong[-1], right / right[-1]) - 1)


def rows_to_watch(
    space: Space, y: Codes, sample: ClassSample, examples: TypedExamples
) -> tuple[Indices, Indices]:
    """The sample and the rows that lie next to a safe row of another class, with neighbours."""
    is_safe = examples.types == SAFE
    near = examples.neighbors[is_safe]
    intruders = np.setdiff1d(near[y[near] != sample.y[is_safe, None]], sample.rows)
    theirs, _ = nearest(space, near.shape[1], intruders)
    return np.concatenate([sample.rows, intruders]), np.vstack([examples.neighbors, theirs])


def _described(
    data: LabelledRows, groups: list[Indices], rng: np.random.Generator, warnings: list[str]
) -> list[Disjunct]:
    if len(groups) > MAX_CANDIDATES:
        warnings.append(
            Notice(
                "small_groups_limited",
                f"Of {len(groups)} small groups, the largest {MAX_CANDIDATES} were studied.",
            )
        )
    largest = sorted(groups, key=len, reverse=True)[:MAX_CANDIDATES]
    found = [_disjunct(data, group, rng) for group in largest]
    return [each for each in found if each.n_matching * each.precision <= MAX_COVERED_ROWS]


def _disjunct(data: LabelledRows, group: Indices, rng: np.random.Generator) -> Disjunct:
    clauses, matching = describe_group(data, group, rng)
    conditions = [clause.condition(data) for clause in clauses]
    return Disjunct(
        label=data.label_of(group[0]),
        rule=" and ".join(condition.text for condition in conditions) or "no column sets it apart",
        conditions=conditions,
        rows=data.row_numbers[group].tolist(),
        n_matching=len(matching),
        precision=np.mean(data.y[matching] == data.y[group[0]]),
    )


def find_subclusters(members: Numbers, rng: np.random.Generator) -> Subclusters:
    """A rare class's clumps: the k-means partition with the best silhouette, if it convinces."""
    points = members[at_most(np.arange(len(members)), MAX_FIT_ROWS, rng)]
    distances = pairwise_distances(points)
    most = min(MAX_CLUSTERS, len(points) // 3, len(np.unique(points.round(3), axis=0)))
    best, best_silhouette = None, MIN_SILHOUETTE
    for k in range(2, most + 1):
        means = KMeans(k, n_init=1, random_state=0).fit(points)
        silhouette = float(silhouette_score(distances, means.labels_, metric="precomputed"))
        if silhouette >= best_silhouette:
            best, best_silhouette = means, silhouette
    if best is None:
        return Subclusters(sizes=[len(members)], size_ratio=1, silhouette=None)
    sizes = sorted(np.unique(best.predict(members), return_counts=True)[1], reverse=True)
    return Subclusters(sizes=sizes, size_ratio=sizes[0] / sizes[-1], silhouette=best_silhouette)
