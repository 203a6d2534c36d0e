"""Read a stored table, whole or a chunk at a time."""

from collections.abc import Collection, Iterator

import polars as pl
from sqlalchemy import select

from counterpoise.tables import Column, Table, spellings
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.tables import ChunkRow, DatasetRow
from counterpoise_service.errors import NotFoundError


class StoredDataset:
    def __init__(self, database: Database, id: str) -> None:
        self._database = database
        with database.read() as session:
            self.row = DatasetRow.find(session, id)
        self.columns = [Column.model_validate(column) for column in self.row.columns]

    def table(self, as_written: Collection[str] = ()) -> Table:
        """The columns `as_written` hold their cells as text, where their values print otherwise."""
        frame = pl.concat(self.frames(as_written=as_written))
        names = [column.name for column in self.columns]
        if frame.width > len(names):
            frame = pl.DataFrame([spellings.as_written(frame, name) for name in names])
        return Table(frame, self.described(as_written), self.row.notices)

    def described(self, as_written: Collection[str]) -> list[Column]:
        """The columns' descriptions when those `as_written` are given so."""
        spelt = self._spelt(as_written)
        return [c.kept_as_text() if c.name in spelt else c for c in self.columns]

    def outline(self, names: Collection[object]) -> Table:
        """Every column's description but only the named ones' cells, to check a request with."""
        named = [column.name for column in self.columns if column.name in names]
        return Table(pl.concat(self.chunks(named or [self.columns[0].name])), self.columns)

    def frames(
        self, offset: int = 0, limit: int | None = None, as_written: Collection[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """The rows in order. Even when there are none, one frame comes to name the columns.

        The columns `as_written` come with their spellings, for `tables.as_written`.
        """
        names, spelt = [column.name for column in self.columns], self._spelt(as_written)
        end = self.row.n_rows if limit is None else min(offset + limit, self.row.n_rows)
        if offset >= end:
            yield self._chunk(0, names, spelt).clear()
            return
        start = 0
        for position, n_rows in enumerate(self.row.chunk_rows):
            if start < end and offset < start + n_rows:
                yield self._chunk(position, names, spelt)[max(0, offset - start) : end - start]
            start += n_rows

    def chunks(self, names: list[str], as_written: bool = False) -> Iterator[pl.DataFrame]:
        """Only these columns."""
        spelt = self._spelt(names if as_written else ())
        return (self._chunk(position, names, spelt) for position in range(len(self.row.chunk_rows)))

    def _spelt(self, names: Collection[str]) -> Collection[str]:
        wanted = set(names)
        return dict.fromkeys(name for name in self.row.spelt_columns or () if name in wanted)

    def _chunk(self, position: int, names: list[str], spelt: Collection[str]) -> pl.DataFrame:
        # A transaction for each chunk, so that a slow download holds no connection.
        query = select(ChunkRow.content).filter_by(
            dataset_id=self.row.id, position=self.row.first_chunk + position
        )
        with self._database.read() as session:
            content = session.scalar(query)
        if content is None:
            raise NotFoundError(
                f"The dataset {self.row.id!r} was deleted or retyped while it was being read."
            )
        if len(names) == len(self.columns) and not self.row.spelt_columns:
            return pl.read_parquet(content)
        stored = {name: at for at, name in enumerate(pl.read_parquet_schema(content))}
        wanted = [*names, *map(spellings.spelling_name, spelt)]
        frame = pl.read_parquet(content, columns=[stored[n] for n in wanted if n in stored])
        # A chunk whose cells all print as they were written has no companion for them.
        found = {cells.name: cells for cells in frame.get_columns()}
        gaps = pl.Series(dtype=pl.String).clear(frame.height)
        return pl.DataFrame([found[n] if n in found else gaps.alias(n) for n in wanted])
