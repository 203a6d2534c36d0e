from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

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
    warnings: Mapped[list[Any]]


class ChunkRow(Owned, Base):
    """Consecutive rows of a dataset, as one Parquet file."""

    __tablename__ = "dataset_chunks"

    dataset_id: Mapped[str] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True
    )
    position: Mapped[int] = mapped_column(primary_key=True)
    content: Mapped[bytes]
