"""A model's explanations and importance: Shapley values of the score that it serves."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.scoring.blocks import as_matrix, dense_columns, in_blocks
from counterpoise.scoring.explaining.background import (
    N_CUTS,
    Background,
    background_size,
    cumulative_bins,
    representatives,
)
from counterpoise.scoring.explaining.explanation import Explanation, RowExplanation
from counterpoise.scoring.explaining.shapley import Shapley, column_orders
from counterpoise.scoring.outputs import logit
from counterpoise.tables import Codebook
from counterpoise.types import Codes, Floats, Indices, Label, Matrix

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model
    from counterpoise.scoring.policy import Policy

# The background is chosen among so many rows, by so many of their most important features.
CANDIDATES, MATCHED_FEATURES = 1024, 32
# Importance comes from so many walks, fewer if they would read more cells than this.
WALKS, LEAST_WALKS, WALKS_A_ROW, MOST_WALKED_CELLS = 2048, 16, 8, 1 << 26


def explain(
    model: "Model", X: Matrix, label: Label | None = None, pause: Callable[[], None] = lambda: None
) -> Explanation:
    """`Model.explain` for encoded rows. `pause` is called between them."""
    code, names = _code_of(model, label), [column.name for column in model.encoder.columns]
    X, shapley = as_matrix(X, model.blend.n_features), shapley_of(model, [code], model.policy)
    baseline, rows = shapley.background_scores.mean(), []
    predictions = served(model, model.policy, X)[:, code]
    for prediction, (score, values) in zip(
        predictions, attributions(shapley, X, pause), strict=True
    ):
        order = np.argsort(-np.abs(values), kind="stable").tolist()
        contributions = {names[at]: values[at] for at in order}
        rows.append(
            RowExplanation(
                prediction=prediction, score=score, baseline=baseline, contributions=contributions
            )
        )
    return Explanation(
        label=model.classes[code] if model.classes else None,
        scale="log_odds" if model.classes else "value",
        rows=rows,
        warnings=background_warnings(model),
    )


def background_warnings(model: "Model") -> list[str]:
    if not model.usable_background.rebuilt:
        return []
    message = (
        "This model keeps no training rows, so rows are compared with ones that were rebuilt from "
        "what it records of each column."
    )
    return [Notice("background_rebuilt", message)]


def served(model: "Model", policy: "Policy | None", X: Matrix) -> Floats:
    """The probabilities at the policy's prevalence, or one column of values."""
    # A regression model's spread and extremes would only cost time.
    scores = in_blocks(lambda block: model.calibration.apply(model.blend.scorer(block)), X)
    return policy.adjust(scores) if policy and model.classes else scores


def shapley_of(
    model: "Model", codes: list[int], policy: "Policy | None", background: "Matrix | None" = None
) -> Shapley:
    """What splits the log-odds of the classes `codes`, or with the code 0 a predicted value."""
    encoder = model.encoder
    if background is None:
        background = model.usable_background.matrix(encoder.n_features, encoder.is_sparse)
    return Shapley(partial(_score, model, codes, policy), background, np.array(encoder.sources))


def attributions(
    shapley: Shapley, X: Matrix, pause: Callable[[], None]
) -> Iterator[tuple[float, Floats]]:
    """Each row's first score, and each column's part in it."""
    for at, own in enumerate(shapley.score(X)):
        pause()
        yield own[0], shapley.values(X[at : at + 1], own)[:, 0]


def draw_background(
    model: "Model",
    X: Matrix,
    strata: Codes | None = None,
    weights: Floats | None = None,
    *,
    max_scorings: float = np.inf,
    rebuilt_like: Floats | None = None,
) -> Background:
    """Choose the rows that stand for all of `X`, and measure each column's importance.

    Parameters
    ----------
    model : Model
    X : matrix of shape (rows, features)
        Encoded training rows.
    strata : ndarray of shape (rows,), optional
        Classes, or bands of a numeric target. Each counts equally in the importance, however rare
        it is. By default the classes that the model expects.
    weights : ndarray of shape (rows,), optional
        How much of the traffic each row stands for.
    max_scorings : float
        About the most rows that measuring importance may score.
    rebuilt_like : ndarray of shape (any, outputs), optional
        If `X` is made up: predictions for real rows, which the background's are to resemble.
    """
    rng, encoder = np.random.default_rng(0), model.encoder
    X, size = as_matrix(X, encoder.n_features), background_size(len(encoder.columns))
    weights = np.ones(X.shape[0]) if weights is None else weights / weights.max()
    is_all_kept = X.shape[0] <= size and (weights == 1).all()
    pool = X if is_all_kept else X[_by_weight(weights, CANDIDATES, rng)]
    codes = [1] if len(model.classes) == 2 else list(range(len(model.classes) or 1))
    shapley = shapley_of(model, codes, None, pool)
    if strata is None:
        X, memberships = pool, served(model, None, pool) if model.classes else None
        shares = np.ones(X.shape[0]) if memberships is None else _class_balanced(memberships)
    else:
        shares = weights / np.maximum(np.bincount(strata, weights), 1e-300)[strata]
    importance = _importance(shapley, X, shares, max_scorings, rng)
    if not is_all_kept:
        like = None if rebuilt_like is None else _on_scale(model, codes, rebuilt_like)
        pool = pool[_choose(model, shapley, importance, like, size)]
    return Background.of(pool, importance, rebuilt_like is not None)


def _score(model: "Model", codes: list[int], policy: "Policy | None", X: Matrix) -> Floats:
    return _on_scale(model, codes, served(model, policy, as_matrix(X, model.blend.n_features)))


def _on_scale(model: "Model", codes: list[int], predictions: Floats) -> Floats:
    return logit(predictions[:, codes]) if model.classes else predictions[:, :1]


def _code_of(model: "Model", label: Label | None) -> int:
    if label is None:
        return model.positive or 0
    if (code := Codebook(model.classes).code(label)) is None:
        known = ", ".join(map(repr, model.classes)) or "none, as it predicts values"
        raise InputError(f"The model has no class {label!r}. Its classes are: {known}.")
    return code


def _by_weight(weights: Floats, n_rows: int, rng: np.random.Generator) -> Indices:
    """A systematic sample, in which each row comes as nearly as possible as often as is its due."""
    order = rng.permutation(len(weights))
    ends = weights[order].cumsum()
    return order[ends.searchsorted((np.arange(n_rows) + 0.5) / n_rows * ends[-1])]


def _class_balanced(probabilities: Floats) -> Floats:
    return (probabilities / np.maximum(probabilities.sum(axis=0), 1e-300)).sum(axis=1)


def _importance(
    shapley: Shapley, X: Matrix, shares: Floats, max_scorings: float, rng: np.random.Generator
) -> Floats:
    """Each column's share of the absolute Shapley values of some rows, by a few walks for each."""
    n_columns, n_pool = shapley.n_columns, shapley.background.shape[0]
    most = min(max_scorings, MOST_WALKED_CELLS * X.shape[0] / max(X.size, 1)) / n_columns
    n_walks = int(np.clip(most, LEAST_WALKS, WALKS))
    each = WALKS_A_ROW if n_walks >= 32 * WALKS_A_ROW else 2
    rows = X[_by_weight(shares, n_walks // each, rng)]
    orders, turns = column_orders(rows.shape[0], each, n_columns)
    totals = np.zeros(n_columns)
    for at, own in enumerate(shapley.score(rows)):
        walks = slice(at * each, (at + 1) * each)
        starts = rng.integers(n_pool, size=each)
        values = shapley.walked(rows[at : at + 1], own, starts, orders[walks], turns[walks])
        totals += np.abs(values).sum(axis=1)
    return totals / (totals.sum() or 1.0)


def _choose(
    model: "Model", pool: Shapley, importance: Floats, like: Floats | None, size: int
) -> Indices:
    """Rows of the pool that match it in the important features and, or `like`, in their scores."""
    encoder = model.encoder
    weights = importance[pool.sources[: encoder.n_plain]]
    features = np.argsort(-weights, kind="stable")[:MATCHED_FEATURES]
    cells, categorical, traits = dense_columns(pool.background, features), encoder.categorical, []
    for feature, values in zip(features, cells.T, strict=True):
        if feature in categorical:
            codes, counts = np.unique(values, return_counts=True)
            bins = (values[:, None] == codes[np.argsort(-counts)[:N_CUTS]]) * (N_CUTS / 4) ** 0.5
        else:
            bins = cumulative_bins(values)
        traits.append(np.float32(weights[feature]) * bins.astype(np.float32))
    wanted = [bins.mean(axis=0) for bins in traits]
    n_scores = min(pool.background_scores.shape[1], MATCHED_FEATURES)
    weight = np.float32(importance.max() / n_scores**0.5)
    for at, scores in enumerate(pool.background_scores.T[:n_scores]):
        real = scores if like is None or not len(like) else like[:, at]
        traits.append(weight * cumulative_bins(scores, real))
        wanted.append(weight * cumulative_bins(real).mean(axis=0))
    return representatives(np.hstack(traits), np.concatenate(wanted), size)
