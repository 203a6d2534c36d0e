"""The few columns that did most to flag a row, with the row's own values."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.scoring.blocks import as_matrix
from counterpoise.scoring.explaining.explainer import attributions, shapley_of
from counterpoise.scoring.explaining.explanation import MAX_REASONS, Reason
from counterpoise.tables import match_names
from counterpoise.tables.cells.parsing import as_text
from counterpoise.tables.features.fields import DateField, NumberField
from counterpoise.types import Label, Mask, Matrix

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model
    from counterpoise.scoring.policy import Policy


def require_flags(model: "Model", policy: "Policy | None") -> None:
    if (model.positive if model.classes else policy) is None:
        lacking = "positive class" if model.classes else "decision"
        raise InputError(f"This model flags no rows, as it has no {lacking}. Use `explain`.")


def main_reasons(
    model: "Model",
    policy: "Policy | None",
    X: Matrix,
    rows: pl.DataFrame | list[Any],
    is_wanted: Mask,
    n: int,
    pause: Callable[[], None] = lambda: None,
) -> list[list[Reason]]:
    """For each wanted row, up to `n` columns that pushed it towards a flag, the strongest first.

    `X` is `rows` encoded. Other rows get an empty list. `pause` is called between rows.
    """
    require_flags(model, policy)
    if not 1 <= n <= MAX_REASONS:
        raise InputError(f"The number of reasons must be from 1 to {MAX_REASONS}, not {n}.")
    reasons: list[list[Reason]] = [[] for _ in range(X.shape[0])]
    if not len(wanted := np.flatnonzero(is_wanted).tolist()):
        return reasons
    encoder, X = model.encoder, as_matrix(X[wanted], model.blend.n_features)
    shapley = shapley_of(model, [model.positive or 0], policy)
    sign = -1 if policy and policy.outlook and policy.outlook.side == "below" else 1
    first_features = np.searchsorted(shapley.sources, np.arange(shapley.n_columns)).tolist()
    for at, (_, values) in enumerate(attributions(shapley, X, pause)):
        given = rows[wanted[at]] if isinstance(rows, list) else rows.row(wanted[at], named=True)
        reasons[wanted[at]] = [
            Reason(
                column=encoder.columns[column].name,
                value=_own_value(
                    model, given, first_features[column], X[at, first_features[column]]
                ),
                contribution=values[column],
            )
            for column in np.argsort(-sign * values, kind="stable")[:n].tolist()
            if sign * values[column] > 0
        ]
    return reasons


def _own_value(model: "Model", given: Mapping[str, Any], feature: int, x: float) -> Label | None:
    """As the model read it, so that every format gives the same. Dates and text stay as sent."""
    encoder, source = model.encoder, model.encoder.sources[feature]
    field = encoder.plain_fields[source] if feature < encoder.n_plain else None
    name, is_missing = encoder.columns[source].name, bool(np.isnan(x))
    sent_as = name if name in given else match_names([name], given).get(name)
    if isinstance(field, NumberField):
        if is_missing or (x.is_integer() and abs(x) < 1e15):
            return None if is_missing else int(x)
        # What was computed from a history would otherwise show all its digits.
        return float(f"{x:.6g}") if sent_as is None else float(x)
    if x >= 0 and (labels := encoder.categories(feature)):
        return labels[int(x)]
    if sent_as is None:
        return None if is_missing else encoder.describe(feature, x)
    cell = given[sent_as]
    return (
        None
        if cell != cell or (is_missing and isinstance(field, DateField))
        else as_text(cell) or None
    )
