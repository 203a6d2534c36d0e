"""A background for a model that keeps no training rows, from what it records of them.

That is a file of format version 1, or a wrapped booster. Each feature is drawn by itself: from
the histogram that version 1 keeps for drift, or else from how the trees' splits divided the rows.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from counterpoise.scoring.explaining.background import Background
from counterpoise.scoring.explaining.explainer import CANDIDATES, draw_background
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.ensembles import Average, Blend
from counterpoise.scoring.predictors.preparation import Operation, Prepared
from counterpoise.scoring.predictors.trees import Trees
from counterpoise.scoring.predictors.trees.nodes import LEAF
from counterpoise.scoring.storage.archive import damage_reported
from counterpoise.types import Floats, Indices

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model

# A split tells of all rows only if many reach it, so each feature goes by those that most do.
SPLITS_A_FEATURE = 32
MOST_CELLS = 1 << 22


def rebuild_background(model: "Model") -> Background:
    from scipy.sparse import csr_array, hstack

    encoder, rng = model.encoder, np.random.default_rng(0)
    n_rows = min(CANDIDATES, max(MOST_CELLS // max(encoder.n_plain, 1), 1))
    splits, levels = _informative_splits(model.blend), (np.arange(n_rows) + 0.5) / n_rows
    # Linear models, networks and kernels read a missing value as a typical value.
    X: Any = np.full((n_rows, encoder.n_plain), np.nan)
    with damage_reported():
        reference = model.extras.get("reference", {})
        outlined = reference.get("bins", []) if reference.get("version") == 1 else []
        histograms = {bins["feature"]: bins for bins in outlined}
        for feature in range(encoder.n_plain):
            drawn, n_codes = rng.permutation(levels), len(encoder.categories(feature))
            if feature in histograms:
                X[:, feature] = _from_histogram(model, histograms[feature], splits, drawn)
            elif n_codes:
                X[:, feature] = np.floor(drawn * n_codes)
            elif feature in splits:
                X[:, feature] = _from_splits(*splits[feature], drawn)
    if encoder.is_sparse:
        terms = [(at, left) for at, (_, left) in splits.items() if at >= encoder.n_plain]
        found = [rng.permutation(n_rows)[: round(n_rows * (1 - s.mean()))] for _, s in terms]
        places = np.repeat([at - encoder.n_plain for at, _ in terms], [len(at) for at in found])
        where = (np.concatenate([np.empty(0, np.intp), *found]), places.astype(np.intp))
        words = csr_array((np.ones(len(places)), where), (n_rows, encoder.n_features - X.shape[1]))
        X = hstack([csr_array(X), words], format="csr")
    real = np.empty((0, len(model.classes) or 1))
    if (held_out := model.held_out) is not None and held_out.weights.any():
        rows = rng.choice(len(held_out.y), 8 * n_rows, p=held_out.weights / held_out.weights.sum())
        real = held_out.predictions.reshape(len(held_out.y), -1)[rows]
    return draw_background(model, X, rebuilt_like=real)


def _from_histogram(
    model: "Model", bins: dict[str, Any], splits: dict[int, tuple[Floats, Floats]], levels: Floats
) -> Floats:
    """The quantiles at `levels`. The last count is of NaN and of categories too rare to list."""
    feature, points = bins["feature"], np.array(bins["points"], dtype=np.float64)
    shares = np.array(bins["counts"]) / sum(bins["counts"])
    at = np.minimum(shares.cumsum().searchsorted(levels), len(shares) - 1)
    within = np.clip((levels - (shares.cumsum() - shares)[at]) / shares[at], 1e-3, 1 - 1e-3)
    if bins["is_category"]:
        encoder = model.encoder
        rare = np.setdiff1d(np.arange(len(encoder.categories(feature))), points)
        n_missing = encoder.columns[encoder.sources[feature]].n_missing
        missing_share = n_missing / max(model.lineage.get("n_rows", 0), 1) / max(shares[-1], 1e-9)
        others = np.append(rare, np.nan)[
            (within / max(1 - missing_share, 1e-9) * len(rare)).astype(int).clip(0, len(rare))
        ]
        return np.where(at < len(points), np.append(points, np.nan)[at], others)
    if not len(points):
        return np.full(len(levels), np.nan)
    # The points are deciles, so what a bin holds beyond a tenth lies on its upper point.
    tenth = (1 - shares[-1]) / 10
    within = np.where(
        at < len(points), np.minimum(within * np.maximum(shares[at] / tenth, 1), 1), within
    )
    steps = np.diff(points)
    if not len(steps):
        cuts = splits.get(feature, (points, None))[0]
        steps = np.array([np.abs(cuts - points[0]).mean() or 1.0])
    # The tails are exponential, and go on as the outer bins began.
    below, above = (
        points[0] + np.log2(within) * steps[0] * (shares[0] < 1.5 * tenth),
        points[-1] - np.log2(np.maximum(1 - within, 1e-3)) * steps[-1],
    )
    values = np.interp(at - 1 + within, np.arange(len(points)), points)
    values = np.select(
        [at == 0, at < len(points), at == len(points)], [below, values, above], np.nan
    )
    values = np.maximum(values, 0) if points[0] >= 0 else values
    return np.ceil(values) if (points % 1 == 0).all() else values


def _from_splits(cuts: Floats, left_shares: Floats, levels: Floats) -> Floats:
    beyond = np.ptp(cuts) / 4 or 1.0
    ends = np.concatenate([[cuts.min() - beyond], np.sort(cuts), [cuts.max() + beyond]])
    return np.interp(levels, np.concatenate([[0], np.sort(left_shares), [1]]), ends)


def _informative_splits(blend: Blend) -> dict[int, tuple[Floats, Floats]]:
    """For each feature some cut points, and the share of rows that each sent left."""
    found = [np.empty((4, 0))]
    for trees, origins in _trees_in(blend, np.arange(blend.n_features)):
        nodes = trees.nodes
        reach = nodes.sum_up(trees.cover[:, None].astype(np.float64))[:, 0]
        features = np.append(origins, LEAF)[nodes.feature]
        at = np.flatnonzero((features != LEAF) & (nodes.set_size == 0) & (np.abs(nodes.cut) < 1e99))
        roots = nodes.per_node(nodes.tree_starts[:-1])[at]
        left = reach[at + nodes.left[at]] / reach[at]
        found.append(np.array([features[at], reach[at] / reach[roots], nodes.cut[at], left]))
    table = np.hstack(found)
    table = table[:, np.lexsort((-table[1], table[0]))]
    features, starts = np.unique(table[0], return_index=True)
    splits = {}
    for feature, own in zip(features, np.split(table, starts[1:], axis=1), strict=False):
        own = own[:, own[1] >= own[1, 0] / 2][:, :SPLITS_A_FEATURE]
        splits[int(feature)] = own[2], own[3]
    return splits


def _trees_in(part: Predictor, origins: Indices) -> Iterator[tuple[Trees, Indices]]:
    """With the encoder's feature that each of theirs is, or LEAF if its values were changed."""
    if isinstance(part, Trees):
        yield part, origins
    elif isinstance(part, Average | Blend):
        for inner in part.parts:
            yield from _trees_in(inner, origins)
    elif isinstance(part, Prepared):
        own = origins[part.preparation.origins]
        own[np.flatnonzero(part.preparation.operations != Operation.CLIP)] = LEAF
        yield from _trees_in(part.predictor, own)
