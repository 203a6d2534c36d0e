"""Types that every layer shares. Importing them loads neither SciPy nor scikit-learn."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# Classes as 0 .. K-1.
Codes: TypeAlias = NDArray[np.intp]
# One row per example. NaN is a gap and a category is its code. Sparse when there is free text.
Matrix: TypeAlias = "Floats | csr_array"

Label: TypeAlias = bool | int | float | str
Task: TypeAlias = Literal["classification", "regression"]
ColumnType: TypeAlias = Literal[
    "number", "integer", "boolean", "category", "text", "datetime", "id"
]


class Spec(BaseModel):
    """What a caller asks for. A misspelt field is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Progress(Protocol):
    """Hears how far long work has come; `detail` is JSON, such as the leaderboard so far."""

    def __call__(
        self, fraction: float, message: str, detail: Mapping[str, Any] | None = None
    ) -> None: ...


def no_progress(fraction: float, message: str, detail: Mapping[str, Any] | None = None) -> None:
    """The `Progress` of a caller who is not listening."""


def class_key(label: Label) -> str:
    """A label as JSON spells it, to key a dictionary."""
    return str(label).lower() if isinstance(label, bool) else str(label)
