"""The shapes that every resource shares. Like all schemas, they load no web or SQL library."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from counterpoise.types import Spec

Item = TypeVar("Item")

DEFAULT_PROJECT = "default"
ID_PATTERN = "[0-9a-f]{32}"
NAME_PATTERN = r"\w[\w.-]{0,99}"
ALIAS_PATTERN = "[A-Za-z][A-Za-z0-9_-]{0,49}"
EXAMPLE_ID = "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5"
# Databases refuse some control characters, and terminals obey others.
PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"


class Resource(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    created_at: datetime


class OnDataset(Spec):
    """A request for work on one dataset."""

    dataset_id: str = Field(description="The `id` that the upload answered with.")


class Paging(Spec):
    limit: int = Field(default=100, ge=1, le=1000, description="The most items to return.")
    offset: int = Field(default=0, ge=0, lt=2**31, description="Items to skip.")


class Page(BaseModel, Generic[Item]):
    """Part of a list."""

    items: list[Item]
    total: int
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


class FieldError(BaseModel):
    """What is wrong with one field of a request."""

    path: list[str] = Field(description="The names that lead to it.")
    code: str = Field(description="Pydantic's type of error, such as `greater_than`.")
    limit: float | None = Field(description="The bound that a number has passed.")
    detail: str


class Problem(BaseModel):
    """An error, as RFC 9457 describes it."""

    type: str
    title: str
    status: int
    detail: str = Field(description="The cause, and what to do.")
    instance: str | None = None
    errors: list[FieldError] = Field(
        default=[], exclude_if=lambda found: not found, description="If fields are at fault."
    )
