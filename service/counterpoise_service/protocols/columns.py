"""Cells that come by column or by position, as rows that a model reads."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.tables import as_frame
from counterpoise.wording import listed
from counterpoise_service.errors.problems import validated
from counterpoise_service.predictions.inputs import NO_OPTIONS, RequestRows
from counterpoise_service.predictions.schemas import DecisionOptions
from counterpoise_service.predictions.scoring import FEW_ROWS

if TYPE_CHECKING:
    from counterpoise.scoring import Model

MAX_PARAMETERS = 100


def rows_of(columns: Mapping[str, Any]) -> RequestRows:
    """From lists or flat arrays. A frame costs too much for a few rows."""
    if not columns:
        raise InputError("Send at least one column.")
    if len(lengths := set(map(len, columns.values()))) != 1:
        raise InputError(f"Send columns of one length, and not of {sorted(lengths)[:20]} values.")
    if max(lengths) > FEW_ROWS:
        return as_frame(columns)
    listed = [c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*listed, strict=True)]


def rows_of_array(names: list[str], cells: Any) -> RequestRows:
    """From a list or a flat array of one row after another."""
    width = len(names)
    if isinstance(cells, np.ndarray):
        if len(cells) > FEW_ROWS * width:
            return pl.from_numpy(cells.reshape(-1, width), names, orient="row")
        cells = cells.tolist()
    starts = range(0, len(cells), width)
    return [dict(zip(names, cells[at : at + width], strict=True)) for at in starts]


def named_rows(names: Sequence[str], rows: list[Any]) -> list[dict[str, Any]]:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(names):
            raise InputError(
                f"Row {number} must be a list of the values of {listed([*names], 20)}."
            )
    return [dict(zip(names, row, strict=True)) for row in rows]


def positional_names(model: "Model") -> list[str]:
    """The columns of a bare array: those that the model uses, in their order in training."""
    if model.history or (model.encoder.text_fields and model.encoder.plain_fields):
        raise InputError("This model takes its columns by name only.")
    return [column.name for column in model.columns]


def decision_options(parameters: Any, ignores_others: bool) -> DecisionOptions:
    """`threshold`, `level` and `decision` among a protocol's parameters."""
    if parameters is None:
        return NO_OPTIONS
    if not isinstance(parameters, dict) or len(parameters) > MAX_PARAMETERS:
        raise InputError(f"The parameters must be an object of up to {MAX_PARAMETERS} fields.")
    # Clients add parameters of their own, but a misspelt one of ours must not pass for those.
    own = [
        (name, value)
        for name, value in parameters.items()
        if not ignores_others
        or name in DecisionOptions.model_fields
        or get_close_matches(name[:20].lower(), DecisionOptions.model_fields, cutoff=0.8)
    ]
    return validated(DecisionOptions, dict(own)) if own else NO_OPTIONS
