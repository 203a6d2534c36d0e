"""Which rows of a table a model was trained on. Figures measured on those rows flatter it."""

import base64
import math
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from counterpoise.notices import Notice
from counterpoise.scoring.storage.archive import damage_reported
from counterpoise.tables import Column, as_frame, label_key, match_names
from counterpoise.tables.features.fields import DateField, NumberField
from counterpoise.types import Floats, Mask

if TYPE_CHECKING:
    from counterpoise.scoring import Model

Hashes: TypeAlias = NDArray[np.uint64]

# A longer table keeps its smallest hashes, which are a random sample that any row can be tried on.
MAX_HASHES = 4_000_000
# Where more of the training rows have a twin, so will many new rows.
MOST_DUPLICATES = 0.1
# An overlap has this many times the odds of a chance match, and this log-likelihood ratio.
LEAST_ODDS_RATIO, LEAST_EVIDENCE = 2, 7


class TrainingRows(BaseModel):
    """A hash of each training row's cells in `columns`, as a model's `extras` hold them."""

    columns: list[str]
    sorted_hashes: str = Field(description="Little-endian 64-bit integers in Base64.")
    is_sample: bool = False

    @classmethod
    def of(cls, model: "Model") -> Self | None:
        """None for a model that was stored without them, or fitted elsewhere."""
        if "training_rows" not in model.extras:
            return None
        with damage_reported():
            known = cls.model_validate(model.extras["training_rows"])
            if not len(known.hashes) or set(known.columns) - {c.name for c in model.columns}:
                raise ValueError("its hashes of training rows do not fit its columns")
            return known

    @cached_property
    def hashes(self) -> Hashes:
        return np.frombuffer(base64.b64decode(self.sorted_hashes), "<u8")


@dataclass(frozen=True)
class Overlap:
    """The rows of a table that a model was trained on.

    Attributes
    ----------
    is_training : ndarray of shape (rows,)
        The rows that equal a training row. All false if chance explains those.
    n_rows : int
        How many of the rows are training rows.
    is_separable : bool
        False if `is_training` also holds many new rows, because the columns have few values, or
        misses old ones. Then `n_rows` is an estimate.
    """

    is_training: Mask
    n_rows: int
    is_separable: bool = True

    @property
    def notice(self) -> Notice | None:
        if not self.n_rows:
            return None
        return Notice(
            "training_rows",
            f"The model was trained on {'' if self.is_separable else 'about '}{self.n_rows:,} of "
            f"these {len(self.is_training):,} rows, so figures on them would flatter it.",
            n_rows=self.n_rows,
        )


def with_training_rows(model: "Model", frame: pl.DataFrame) -> "Model":
    """The model with a hash of each row of `frame`, which it was trained on."""
    columns = [c.name for c in model.columns if c.name in frame and c.name != model.target]
    hashes = np.sort(row_hashes(model, frame, columns))
    known = TrainingRows(
        columns=columns,
        sorted_hashes=base64.b64encode(hashes[:MAX_HASHES].astype("<u8").tobytes()).decode(),
        is_sample=len(hashes) > MAX_HASHES,
    )
    return replace(model, extras=model.extras | {"training_rows": known.model_dump()})


def training_overlap(model: "Model", rows: Any) -> Overlap | None:
    """Find the rows that `model` was trained on, or None if it does not remember its rows.

    Rows are compared in the columns that the model reads, so their order, their format and
    their other columns do not matter.

    Parameters
    ----------
    model : Model
    rows : a frame, a dict of columns or a list of dicts

    Examples
    --------
    >>> overlap = training_overlap(model, frame)  # doctest: +SKIP
    >>> unseen = frame.filter(~overlap.is_training)  # doctest: +SKIP
    """
    if (known := TrainingRows.of(model)) is None:
        return None
    return overlap_of(known, row_hashes(model, as_frame(rows), known.columns))


def overlap_of(known: TrainingRows, hashes: Hashes) -> Overlap:
    """`training_overlap` for the result of `row_hashes`."""
    stored, n_rows = known.hashes, len(hashes)
    if n_rows == len(stored) and np.array_equal(np.sort(hashes), stored):
        return Overlap(np.ones(n_rows, dtype=bool), n_rows)
    distinct, positions = np.unique(hashes, return_inverse=True)
    is_tried = distinct <= stored[-1] if known.is_sample else np.ones(len(distinct), dtype=bool)
    n_matches = np.searchsorted(stored, distinct, "right") - np.searchsorted(stored, distinct)
    sizes = np.unique(stored, return_counts=True)[1]
    # Many columns that never repeat a row do not do so by chance either. One or two may.
    is_varied = len(sizes) == len(stored) and len(known.columns) > 2
    if not (n_matches.any() if is_varied else _is_beyond_chance(n_matches[is_tried], sizes)):
        return Overlap(np.zeros(n_rows, dtype=bool), 0)
    is_training, chance = n_matches[positions] > 0, 1 - (sizes == 1).sum() / len(stored)
    if chance <= MOST_DUPLICATES and not known.is_sample:
        return Overlap(is_training, int(is_training.sum()))
    share = (is_training[is_tried[positions]].mean() - chance) / (1 - chance)
    return Overlap(is_training, max(round(share * n_rows), 1), is_separable=False)


def _is_beyond_chance(n_matches: NDArray[np.intp], sizes: NDArray[np.intp]) -> bool:
    """Whether too many rows equal a row that training saw once, beside those that it never saw.

    By Good and Turing, a new row does the first or the second as often as training holds rows
    in pairs or alone. Common rows are left out, since drift changes how often they come.
    """
    n_matched, n_new = int((n_matches == 1).sum()), int((n_matches == 0).sum())
    n_alone, n_pairs = int((sizes == 1).sum()), int((sizes == 2).sum())
    if not n_matched:
        return False
    odds = 2 * (n_pairs + 1) / n_alone
    highest = odds * math.exp(1.5 * math.sqrt(1 / (n_pairs + 1) + 1 / n_alone))
    if n_matched <= n_new * max(LEAST_ODDS_RATIO * odds, highest):
        return False
    total, chance = n_matched + n_new, highest / (1 + highest)
    counts = ((n_matched, chance), (n_new, 1 - chance))
    return sum(n * math.log(n / total / p) for n, p in counts if n) > LEAST_EVIDENCE


def row_hashes(model: "Model", frame: pl.DataFrame, columns: list[str]) -> Hashes:
    """A number for each row, from its values in these columns of the model.

    Model files hold such numbers, so the recipe must never change.
    """
    hashes, found = np.zeros(frame.height, dtype=np.uint64), match_names(columns, frame.columns)
    by_name = {column.name: column for column in model.columns}
    for name in filter(found.__contains__, columns):
        values = column_values(model, by_name[name], frame[found[name]])
        if by_name[name].holds == "datetime":
            values = np.round(values * 86_400)
        else:
            # A file may hold the same fraction in single precision, or with fewer digits.
            with np.errstate(over="ignore"):
                values = np.where(values == np.round(values), values, values.astype(np.float32))
        # Zeros and missing values each have more than one pattern of bits.
        bits = np.where(np.isfinite(values), values + 0.0, np.inf).view(np.uint64)
        hashes = _mixed(hashes + bits + np.uint64(1))
    return hashes


def column_values(model: "Model", column: Column, cells: pl.Series) -> Floats:
    """One number a cell, however it is spelt: a value, days since 1970, a code or a checksum."""
    field: Any = next((f for f in model.encoder.plain_fields if f.column.name == column.name), None)
    if column.holds == "datetime":
        field = DateField(column=column, parts=["time"])
    elif field is None and column.holds in ("number", "integer"):
        field = NumberField(column=column)
    if field is not None:
        return np.asarray(field.from_series(cells).values[0], dtype=np.float64)
    distinct = cells.unique().drop_nulls()
    keys = map(label_key, distinct.to_list())
    checksums = pl.Series([key and zlib.crc32(key.encode()) for key in keys], dtype=pl.Float64)
    if distinct.is_empty():
        return np.full(len(cells), np.nan)
    return cells.replace_strict(distinct, checksums, default=None).to_numpy()


def _mixed(bits: Hashes) -> Hashes:
    """The finalizer of SplitMix64."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
