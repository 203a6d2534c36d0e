"""The columns of live rows that are no features: the truth, the weight and the id."""

import hashlib
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.evaluation.scored import class_codes
from counterpoise.notices import Notice
from counterpoise.tables import Column, Encoder, label_key, match_names
from counterpoise.tables.features.fields import NumberField
from counterpoise.tables.table import no_such_column
from counterpoise.types import Floats

if TYPE_CHECKING:
    from counterpoise.scoring import Model


def truths_of(model: "Model", frame: pl.DataFrame) -> Floats:
    """Each row's class code or value, and NaN where it is not known."""
    cells = _column(frame, model.target)
    if not model.classes:
        return _numbers(cells)
    codes = class_codes(model, cells)
    return np.where(codes < 0, np.nan, codes)


def role_column(model: "Model", role: Literal["weight", "group", "time"]) -> str | None:
    """The column that had this role in training, whether it was named or found."""
    found = model.lineage.get("validation")
    name = (model.lineage.get("settings") or {}).get(role) or (
        isinstance(found, dict) and found.get(role)
    )
    return name if isinstance(name, str) else None


def weights_of(model: "Model", frame: pl.DataFrame) -> Floats | None:
    """The rows' weights, if the model was trained with any and they have that column."""
    name = role_column(model, "weight")
    if name is None or not match_names([name], frame.columns):
        return None
    weights = _numbers(_column(frame, name))
    return np.where(weights >= 0, weights, np.nan)


def unweighted(name: str) -> Notice:
    return Notice(
        "weights_absent",
        f"Training weighed rows by {name!r}. Rows without a weight count once each.",
        column=name,
    )


def ids_of(frame: pl.DataFrame, name: str) -> Floats:
    """53 bits of each id's hash, which a float holds exactly."""
    return np.array([_hash(id) for id in _column(frame, name).to_list()], dtype=float)


def _column(frame: pl.DataFrame, name: str) -> pl.Series:
    if (found := match_names([name], frame.columns).get(name)) is None:
        raise InputError(no_such_column(name, frame.columns))
    return frame[found]


def _numbers(cells: pl.Series) -> Floats:
    field = NumberField(column=Column(name=cells.name, type="number"))
    reader = Encoder(plain_fields=[field], text_fields=[], warnings=[])
    return np.asarray(reader.transform(cells.to_frame()))[:, 0]


def _hash(id: object) -> float:
    """Ids may differ in case alone; 7 and 7.0 are one."""
    if (key := label_key(id)) is None:
        return np.nan
    text = key if key.lstrip("-").isdecimal() else str(id).strip()
    return float(int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 11)
