"""What a caller can say about a file, and how much a file may ask of the reader."""

import codecs
from typing import Literal

from pydantic import Field, field_validator

from counterpoise.errors import LimitError
from counterpoise.types import ColumnType, Spec

# Tables seldom shrink a hundredfold, and gzip can reach a thousandfold.
MAX_EXPANSION = 300


class ReadOptions(Spec):
    """Settles what a file leaves open. Whatever is not given is detected."""

    types: dict[str, ColumnType] = Field(
        default_factory=dict, description="Column types that replace the inferred ones."
    )
    separator: str | None = Field(
        None, pattern=r"^[\t !#-~]$", description="The character between cells."
    )
    header: bool | None = Field(None, description="Whether the first row names the columns.")
    skip_rows: int | None = Field(None, ge=0, description="Lines above the table, such as titles.")
    sheet: str | None = Field(None, description="The name of the worksheet to read.")
    encoding: str | None = Field(None, description="The text encoding, such as cp1252.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is 1 February.")
    missing: list[str] = Field(
        default_factory=list, description="Further spellings of a missing value, such as -999."
    )
    placeholders: bool = Field(
        True, description="Whether an evident placeholder, such as -999, counts as missing."
    )

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, encoding: str | None) -> str | None:
        if encoding is None:
            return None
        try:
            "a".encode(encoding)
        except LookupError:
            raise ValueError(f"{encoding!r} is not a known text encoding") from None
        return codecs.lookup(encoding).name


class Limits(Spec):
    """Past one of these, reading stops with a `LimitError`."""

    max_bytes: int = Field(32 << 30, gt=0, description="The size of a table once decompressed.")
    max_whole_bytes: int = Field(
        512 << 20,
        gt=0,
        description="The same for what cannot be streamed: a workbook, an Arrow stream, "
        "or one JSON value.",
    )
    max_columns: int = Field(10_000, gt=0)
    max_json_depth: int = Field(32, gt=1)

    def check_bytes(self, n_bytes: float) -> None:
        if n_bytes > self.max_bytes:
            raise LimitError(
                f"Once decompressed, the table is past the limit of {self.max_bytes:,} bytes."
            )

    def check_expansion(self, n_packed: int, n_bytes: int) -> None:
        """Refuses a gzip bomb long before it has filled `max_bytes` of the disk."""
        self.check_bytes(n_bytes)
        if n_bytes > max(self.max_whole_bytes, MAX_EXPANSION * n_packed):
            raise LimitError(
                f"The compressed file grows past {self.max_whole_bytes:,} bytes and the limit of "
                f"{MAX_EXPANSION} times its size. Send it uncompressed, or as Parquet."
            )

    def check_cells(self, n_rows: int, n_columns: int, n_written: int) -> None:
        """For sparse rows, of which a few bytes stand for a cell in every column."""
        self.check_bytes(n_bytes := 8 * n_rows * n_columns)
        if n_bytes > max(2 * self.max_whole_bytes, 8 * MAX_EXPANSION * n_written):
            raise LimitError(
                f"The sparse rows stand for over {n_rows * n_columns:,} cells, past the limit of "
                f"{MAX_EXPANSION} for each byte of the file. Leave out the rarest columns."
            )

    def check_whole_bytes(self, n_bytes: int, what: str) -> None:
        self.check_bytes(n_bytes)
        if n_bytes > self.max_whole_bytes:
            raise LimitError(
                f"{what} is held in memory whole, and is past the limit of "
                f"{self.max_whole_bytes:,} bytes. Save the table as CSV or Parquet."
            )

    def check_columns(self, n_columns: int) -> None:
        if n_columns > self.max_columns:
            raise LimitError(
                f"The table has {n_columns:,} columns, past the limit of {self.max_columns:,}."
            )


DEFAULT_LIMITS = Limits()
