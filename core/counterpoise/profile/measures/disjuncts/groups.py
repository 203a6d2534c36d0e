"""Tells small disjuncts from label noise: a disjunct's rows vouch for each other, noise does not.

Two kinds of evidence are used. Rows that are each other's neighbours form a clump in all
columns at once; rows that keep sharing a tree leaf form one in a few columns, whatever the
others hold. Either must be stronger than chance would produce in a class of that size.
"""

from itertools import combinations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import bdtrc

from counterpoise.profile.measures.disjuncts.trees import N_FOLDS, Leaves
from counterpoise.profile.measures.example_types import N_NEIGHBORS, SAFE, TypedExamples
from counterpoise.profile.rows.numeric_view import Numbers, discriminant, informative_features
from counterpoise.profile.rows.sample import ClassSample, at_most
from counterpoise.types import Codes, Indices, Mask

SMALL_LEAF = 5
MIN_ROWS = 3
MAX_ROWS = 50
MAX_SHARE_OF_CLASS = 0.25
# The number of groups this convincing that a class of random labels may be expected to hold.
MAX_CHANCE_GROUPS = 0.1
# A group whose surroundings are mostly of its own class is a piece of a larger region.
MAX_OUTSIDE_FRIENDS = 0.5
KNOT_RATIO = 1.5
MIN_BODY_ROWS, MAX_FIT_ROWS = 10, 2_000
# A line expects a group if this share of the rows that it scores alike are of the group's class.
N_SCORED_ALIKE, EXPECTED_SHARE = 20, 0.25


def candidate_groups(
    y: Codes, sample: ClassSample, examples: TypedExamples, leaves: Leaves, code: int
) -> list[Indices]:
    """The groups of one class that are no noise, as rows of the table, largest first."""
    own = np.flatnonzero(sample.y == code)
    rows, neighbors = sample.rows[own], examples.neighbors[own]
    n_class = sample.table_counts[code]
    limit = _most_rows(n_class)
    is_hit = leaves.held_out(leaves.predictions)[own] == code
    # Chance is judged by the rows that stray from their class, as label noise does.
    n_strays = max(n_class * np.mean(examples.types[own] != SAFE), MIN_ROWS)
    stray_rate = n_strays / (len(y) - n_class + n_strays)

    def is_apart(group: Indices) -> bool:
        outside = neighbors[group][~np.isin(neighbors[group], rows[group])]
        return bool(np.sum(y[outside] == code) <= MAX_OUTSIDE_FRIENDS * len(outside))

    def beats_chance(successes: int, trials: int, n_tries: float) -> bool:
        chance = bdtrc(successes - 1, trials, stray_rate)
        return successes >= trials / 2 and n_tries * chance < MAX_CHANCE_GROUPS

    def is_clump(group: Indices) -> bool:
        n_closest = min(len(group) - 1, N_NEIGHBORS)
        cohesion = np.isin(neighbors[group, :n_closest], rows[group]).mean()
        # Few rows lie in a knot with empty space around it, so chance has few tries at one.
        lengths = examples.distances[own[group], n_closest - 1 : n_closest + 1]
        is_knot = cohesion == 1 and (lengths[:, -1] > KNOT_RATIO * lengths[:, 0]).all()
        n_tries = 1 if is_knot else n_strays
        return beats_chance(round(cohesion * (len(group) - 1)), len(group) - 1, n_tries)

    def is_pocket(group: Indices) -> bool:
        return beats_chance(is_hit[group].sum(), len(group), n_strays)

    links = _neighbor_links(rows, neighbors)
    # Mutual links alone keep a clump whose far neighbours happen to be classmates.
    is_mutual = np.isin(links[0] * len(own) + links[1], links[1] * len(own) + links[0])
    clumps = [
        g for some in (links, links[:, is_mutual]) for g in _components(len(own), some, limit)
    ]
    pockets = _components(len(own), _leaf_links(leaves, own, code), limit)
    accepted = list(filter(is_apart, [*filter(is_clump, clumps), *filter(is_pocket, pockets)]))
    chains = [np.array([group[:-1], group[1:]]) for group in accepted]
    merged = _components(len(own), np.hstack(chains), len(own)) if chains else []
    return sorted((rows[group] for group in merged), key=len, reverse=True)


def special_cases(
    groups: list[Indices],
    view: Numbers,
    y: Codes,
    sample: ClassSample,
    examples: TypedExamples,
    rng: np.random.Generator,
) -> list[Indices]:
    """Those of one class's groups that are small, and that the rest of the class does not foretell.

    Trees cut one slanted region into many leaves, and a line that fits the rest finds those too.
    A group with no other classmate among its neighbours is special wherever the line puts it.
    """
    is_own = y == y[groups[0][0]]
    groups = [group for group in groups if len(group) <= _most_rows(is_own.sum())]
    body = np.setdiff1d(np.flatnonzero(is_own), [row for group in groups for row in group])
    if not groups or len(body) < MIN_BODY_ROWS:
        return groups
    own, others = (
        view[at_most(rows, MAX_FIT_ROWS, rng)] for rows in (body, np.flatnonzero(~is_own))
    )
    kept, direction = informative_features(own, others), np.zeros(view.shape[1], dtype=np.float32)
    direction[kept] = discriminant(own[:, kept], others[:, kept])
    scores = view @ direction

    def is_expected(group: Indices) -> bool:
        near = examples.neighbors[np.searchsorted(sample.rows, group)]
        if not is_own[np.setdiff1d(near, group)].any():
            return False
        offsets = np.abs(scores - np.median(scores[group]))
        offsets[group] = np.inf
        n_alike = min(N_SCORED_ALIKE, len(body))
        return bool(is_own[np.argpartition(offsets, n_alike)[:n_alike]].mean() >= EXPECTED_SHARE)

    return [group for group in groups if not is_expected(group)]


def suspected_noise(y: Codes, rows: Indices, neighbors: Indices, leaves: Leaves) -> Mask:
    """Those of `rows` among strangers that no tree predicts, or fits without a tiny leaf."""
    is_lonely = (y[neighbors] == y[rows, None]).sum(axis=1) <= 1
    is_right = leaves.predictions == y[rows]
    folds_in_big_leaf = (is_right & (leaves.sizes > SMALL_LEAF)).sum(axis=0)
    # In a class this small, no row could have classmates around it.
    can_be_judged = np.bincount(y)[y[rows]] > N_NEIGHBORS
    is_missed = leaves.held_out(leaves.predictions) != y[rows]
    return is_lonely & is_missed & (folds_in_big_leaf < N_FOLDS / 2) & can_be_judged


def _most_rows(n_class: int) -> float:
    return min(MAX_ROWS, MAX_SHARE_OF_CLASS * n_class)


def _neighbor_links(rows: Indices, neighbors: Indices) -> Indices:
    """Pairs of positions in `rows` of which one is among the other's nearest rows."""
    starts, ranks = np.nonzero(np.isin(neighbors, rows))
    return np.array([starts, np.searchsorted(rows, neighbors[starts, ranks])])


def _leaf_links(leaves: Leaves, own: Indices, code: int) -> Indices:
    """Pairs of positions in `own` that share a leaf of their class in most of the trees."""
    links = []
    # Rows that share leaves in three folds have equal ids there, so they are sorted together.
    for folds in np.array([*combinations(range(N_FOLDS), N_FOLDS // 2 + 1)]):
        ids = leaves.ids[np.ix_(folds, own)]
        kept = np.flatnonzero((leaves.predictions[np.ix_(folds, own)] == code).all(axis=0))
        order = kept[np.lexsort(ids[:, kept])]
        together = (ids[:, order[1:]] == ids[:, order[:-1]]).all(axis=0)
        links.append(np.array([order[1:][together], order[:-1][together]]))
    return np.hstack(links)


def _components(n_nodes: int, links: Indices, limit: float) -> list[Indices]:
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), shape=(n_nodes, n_nodes))
    _, labels = connected_components(graph, directed=False)
    sizes = np.bincount(labels)
    small = np.flatnonzero((sizes >= MIN_ROWS) & (sizes <= limit))
    return [np.flatnonzero(labels == label) for label in small]
