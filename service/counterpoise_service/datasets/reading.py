"""Read a stored table, whole or a chunk at a time."""

from collections.abc import Collection, Iterator

import polars as pl
from sqlalchemy import select

from counterpoise.tables import Column, Table
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.tables import ChunkRow, DatasetRow
from counterpoise_service.errors import NotFoundError


class StoredDataset:
    def __init__(self, database: Database, id: str) -> None:
        self._database = database
        with database.read() as session:
            self.row = DatasetRow.find(session, id)
        self.columns = [Column.model_validate(column) for column in self.row.columns]

    def table(self) -> Table:
        return Table(pl.concat(self.frames()), self.columns, list(self.row.warnings))

    def outline(self, names: Collection[object]) -> Table:
        """Every column's description but only the named ones' cells, to check a request with."""
        positions = [i for i, column in enumerate(self.columns) if column.name in names] or [0]
        chunks = (self._chunk(chunk, positions) for chunk in range(len(self.row.chunk_rows)))
        return Table(pl.concat(chunks), self.columns)

    def frames(self, offset: int = 0, limit: int | None = None) -> Iterator[pl.DataFrame]:
        """The rows in order. Even when there are none, one frame comes to name the columns."""
        end = self.row.n_rows if limit is None else min(offset + limit, self.row.n_rows)
        if offset >= end:
            yield self._chunk(0).clear()
            return
        start = 0
        for position, n_rows in enumerate(self.row.chunk_rows):
            if start < end and offset < start + n_rows:
                yield self._chunk(position)[max(0, offset - start) : end - start]
            start += n_rows

    def _chunk(self, position: int, columns: list[int] | None = None) -> pl.DataFrame:
        # A transaction for each chunk, so that a slow download holds no connection.
        query = select(ChunkRow.content).filter_by(dataset_id=self.row.id, position=position)
        with self._database.read() as session:
            content = session.scalar(query)
        if content is None:
            raise NotFoundError(f"The dataset {self.row.id!r} was deleted while it was being read.")
        return pl.read_parquet(content, columns=columns)
