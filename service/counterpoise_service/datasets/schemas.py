from datetime import datetime
from typing import Literal, TypeAlias

from pydantic import AliasChoices, Field, Json

from counterpoise.notices import Warned, Warnings
from counterpoise.tables import Column, OutputFormat, ReadOptions, RetypeOptions
from counterpoise.types import ColumnType, Label, Spec, Task
from counterpoise_service.schemas import PRINTABLE, Resource

Origin: TypeAlias = Literal["upload", "resampling", "batch", "snapshot", "labelling"]
MAX_NAME_LENGTH = 255


class Choice(Spec):
    """What the web page is set to on a dataset. A request for work states its own."""

    target: str | None = None
    task: Task | None = None
    positive: Label | None = None
    ignore: list[str] = Field(default_factory=list, description="The columns that are unticked.")


class Dataset(Resource, Warned):
    """A typed table."""

    name: str
    origin: Origin
    n_rows: int
    n_bytes: int = Field(description="The space that the rows take in the database.")
    warnings: Warnings = Field(validation_alias=AliasChoices("notices", "warnings"))
    columns: list[Column]
    retyped_at: datetime | None = Field(default=None, description="When a type last changed.")
    choice: Choice | None = None


class DatasetChanges(RetypeOptions):
    """New types for some columns, or a new `choice`. The reading options apply to those columns."""

    choice: Choice | None = None


class FileOptions(ReadOptions):
    """How to read a file, as query parameters."""

    types: Json[dict[str, ColumnType]] = Field(
        default_factory=dict,
        description='Column types that replace the inferred ones, as JSON: `{"zip": "category"}`.',
    )


class UploadOptions(FileOptions):
    name: str | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_NAME_LENGTH,
        pattern=PRINTABLE,
        description="By default, the file's name.",
    )
    reuse: bool = Field(
        default=False,
        description="If this file was uploaded with `reuse` and the same name and options before, "
        "answer 200 with that dataset and store nothing.",
    )


class RowsQuery(Spec):
    format: OutputFormat = "csv"
    offset: int = Field(default=0, ge=0, lt=2**53, description="Rows to skip.")
    limit: int | None = Field(default=None, ge=0, lt=2**53, description="By default, all rows.")


class TargetQuery(Spec):
    name: str = Field(description="The column.")
    task: Task | None = Field(default=None, description="By default, inferred from the column.")


class Target(Warned):
    """What predicting a column would mean."""

    task: Task
    classes: list[Label] = Field(default_factory=list)
    counts: list[int] = Field(default_factory=list, description="The rows of each of `classes`.")
    positive: Label | None = Field(default=None, description="The rarest class.")
    warnings: Warnings
