from typing import Literal, TypeAlias

from pydantic import BaseModel, Field, Json

from counterpoise.tables import Column, OutputFormat, ReadOptions
from counterpoise.types import ColumnType, Label, Spec, Task
from counterpoise_service.schemas import PRINTABLE, Resource

Origin: TypeAlias = Literal["upload", "resampling", "batch", "snapshot"]
MAX_NAME_LENGTH = 255


class Dataset(Resource):
    """A typed table."""

    name: str
    origin: Origin
    n_rows: int
    n_bytes: int = Field(description="The space that the rows take in the database.")
    warnings: list[str]
    columns: list[Column]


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


class RowsQuery(Spec):
    format: OutputFormat = "csv"
    offset: int = Field(default=0, ge=0, lt=2**53, description="Rows to skip.")
    limit: int | None = Field(default=None, ge=0, lt=2**53, description="By default, all rows.")


class TargetQuery(Spec):
    name: str = Field(description="The column.")
    task: Task | None = Field(default=None, description="By default, inferred from the column.")


class Target(BaseModel):
    """What predicting a column would mean."""

    task: Task
    classes: list[Label] = Field(default_factory=list)
    counts: list[int] = Field(default_factory=list, description="The rows of each of `classes`.")
    positive: Label | None = Field(default=None, description="The rarest class.")
    warnings: list[str]
