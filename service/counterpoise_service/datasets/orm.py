from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from counterpoise.notices import from_details
from counterpoise_service.database.rows import Base, Owned, ResourceRow


class DatasetRow(ResourceRow, Base):
    __tablename__ = "datasets"
    __table_args__ = (Index(None, "project", "created_at"),)
    noun = "dataset"

    name: Mapped[str]
    origin: Mapped[str]
    n_rows: Mapped[int] = mapped_column(BigInteger)
    n_bytes: Mapped[int] = mapped_column(BigInteger)
    chunk_rows: Mapped[list[Any]]
    columns: Mapped[list[Any]]
    # Objects with a code, or the bare sentences that release 0.1.0 stored.
    warnings: Mapped[list[Any]]
    # The columns whose cells some chunk also holds as they were written.
    spelt_columns: Mapped[list[Any] | None]
    # Retyping writes new chunks after the old ones, so that no reader gets some of each.
    first_chunk: Mapped[int] = mapped_column(default=0, server_default="0")
    retyped_at: Mapped[datetime | None]
    choice: Mapped[dict[str, Any] | None]
    # Of the file and its options, if it was uploaded for reuse and is still as it was read.
    digest: Mapped[str | None]

    @property
    def notices(self) -> list[str]:
        return [
            text if isinstance(text, str) else from_details([text])[0] for text in self.warnings
        ]


class ChunkRow(Owned, Base):
    """Consecutive rows of a dataset, as one Parquet file."""

    __tablename__ = "dataset_chunks"

    dataset_id: Mapped[str] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
