"""Types that every layer shares. Importing them loads neither SciPy nor scikit-learn."""

from collections.abc import Collection, Mapping
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, model_validator

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
# Classes as 0 .. K-1.
Codes: TypeAlias = NDArray[np.intp]
# One row per example. NaN is a missing value and a category is its code. Sparse when there is free
# text.
Matrix: TypeAlias = "Floats | csr_array"

Label: TypeAlias = bool | int | float | str
Task: TypeAlias = Literal["classification", "regression"]
ColumnType: TypeAlias = Literal[
    "number", "integer", "boolean", "category", "text", "datetime", "id"
]


# Pydantic describes every fault, at a kilobyte each, and holds up all other threads meanwhile.
MAX_UNKNOWN_FIELDS = 100


def with_few_unknown(given: Any, known: Collection[str]) -> Any:
    """`given`, less the unknown fields that come after enough others to refuse it."""
    if not isinstance(given, dict) or len(given) <= (most := len(known) + MAX_UNKNOWN_FIELDS):
        return given
    return dict(islice(given.items(), most)) | {k: given[k] for k in known if k in given}


def failing_fast(schema: Any) -> Any:
    """A core schema, changed so that each of its collections stops at its first bad item."""
    if isinstance(schema, dict):
        if schema.get("type") in ("list", "tuple", "set", "frozenset", "dict"):
            schema["fail_fast"] = True
        parts: Collection[Any] = [
            part for name, part in schema.items() if name not in ("default", "metadata")
        ]
    else:
        parts = schema if isinstance(schema, list | tuple) else ()
    for part in parts:
        failing_fast(part)
    return schema


# The code of a category that training did not see, where that differs from a missing value.
# It is not -1, which pandas writes for a missing one.
UNSEEN_CODE = -2.0


class Spec(BaseModel):
    """What a caller asks for. A misspelt field is refused rather than ignored."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _with_few_unknown_fields(cls, given: Any) -> Any:
        return with_few_unknown(given, cls.__pydantic_fields__)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return failing_fast(handler(source))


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
