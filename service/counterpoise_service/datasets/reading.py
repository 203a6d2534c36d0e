"""Read a stored table, whole or a chunk at a time."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from counterpoise.errors import CounterpoiseError
from counterpoise.tables import Column, Table, spellings
from counterpoise.tables.lazy import LazyTable, PartitionError, partitions_of
from counterpoise.types import Spec
from counterpoise.validation.large_tables import draw_sample, read_if_small
from counterpoise.validation.sample_design import SampleSpec
from counterpoise_service.database.engine import Database, database_url
from counterpoise_service.datasets.orm import ChunkRow, DatasetRow
from counterpoise_service.errors import NotFoundError
from counterpoise_service.jobs.kinds import JobContext
from counterpoise_service.jobs.memory import memory_cap
from counterpoise_service.settings import Settings

# A request is checked in the server's own process, which has less memory to spare than a job.
CHECK_MEMORY_MB = 600


class StoredDataset:
    def __init__(self, database: Database, id: str) -> None:
        self._database = database
        with database.read() as session:
            self.row = DatasetRow.find(session, id)
        self.columns = [Column.model_validate(column) for column in self.row.columns]
        self.names = [column.name for column in self.columns]
        self.identifiers = [column.name for column in self.columns if column.type == "id"]

    def table(self, as_written: Collection[str] = ()) -> Table:
        """The columns `as_written` hold their cells as text, where their values print otherwise."""
        return self.lazy(as_written).collect()

    def lazy(self, as_written: Collection[str] = ()) -> LazyTable:
        """`table`, to be read a chunk at a time, here or by the workers of a Dask cluster."""
        url, row = self._database.engine.url, self.row
        # No password is sent: a worker finds a database server by its own settings.
        file = url.database if url.drivername == "sqlite" else None
        whose = (file, self._database.project, row.id, row.first_chunk, list(as_written))
        return LazyTable(
            self.described(as_written),
            row.n_rows,
            partial(self._read, as_written, range(len(row.chunk_rows))),
            row.notices,
            partitions_of(row.chunk_rows, partial(_read_elsewhere, *whose)),
        )

    def table_for(self, spec: Spec, work: JobContext, as_written: Collection[str] = ()) -> Table:
        """The whole table, or as much of it as the request and the job have memory for."""
        from counterpoise.search.reading import read_for

        scheduler, cap = work.settings.scheduler, memory_cap(work.settings)
        return read_for(self.lazy(as_written), spec, work.progress, scheduler, cap)

    def described(self, as_written: Collection[str]) -> list[Column]:
        """The columns' descriptions when those `as_written` are given so."""
        spelt = self._spelt(as_written)
        return [c.kept_as_text() if c.name in spelt else c for c in self.columns]

    def outline(self, names: Collection[object]) -> Table:
        """Every column's description but only the named ones' cells, to check a request with."""
        named = [name for name in self.names if name in names]
        return Table(pl.concat(self.chunks(named or [self.names[0]])), self.columns)

    def outline_for(self, spec: Spec, names: Collection[object]) -> Table:
        """`outline`, but of a long table only a weighted sample that keeps the rare rows."""
        wanted = SampleSpec.of(spec, memory_budget_mb=CHECK_MEMORY_MB)
        roles = (wanted.target, wanted.weight, wanted.time)
        outline = Table(pl.DataFrame(), self.columns)
        named = [outline.column(name).name for name in roles if name is not None]
        rows = self.lazy().select([*names, *(named or [self.names[0]])])
        found = read_if_small(rows, wanted) or draw_sample(rows, wanted)
        return replace(found, columns=self.columns, warnings=[])

    def frames(
        self, offset: int = 0, limit: int | None = None, as_written: Collection[str] = ()
    ) -> Iterator[pl.DataFrame]:
        """The rows in order. Even when there are none, one frame comes to name the columns.

        The columns `as_written` come with their spellings, for `tables.as_written`.
        """
        names, spelt = self.names, self._spelt(as_written)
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

    def _read(
        self, as_written: Collection[str], positions: Iterable[int], names: list[str]
    ) -> Iterator[pl.DataFrame]:
        spelt = self._spelt(set(names).intersection(as_written))
        for position in positions:
            frame = self._chunk(position, names, spelt)
            yield pl.DataFrame([spellings.as_written(frame, n) for n in names]) if spelt else frame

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
        if names == self.names and not self.row.spelt_columns:
            return pl.read_parquet(content)
        stored = {name: at for at, name in enumerate(pl.read_parquet_schema(content))}
        wanted = [*names, *map(spellings.spelling_name, spelt)]
        frame = pl.read_parquet(content, columns=[stored[n] for n in wanted if n in stored])
        # A chunk whose cells all print as they were written has no companion for them.
        found = {cells.name: cells for cells in frame.get_columns()}
        nulls = pl.Series(dtype=pl.String).clear(frame.height)
        return pl.DataFrame([found[n] if n in found else nulls.alias(n) for n in wanted])


def _read_elsewhere(
    file: str | None,
    project: str | None,
    id: str,
    first_chunk: int,
    as_written: list[str],
    positions: range,
    names: list[str],
) -> Iterator[pl.DataFrame]:
    """On a Dask worker, from this SQLite `file` or else from the worker's own database."""
    settings = Settings(database_url=f"sqlite:///{file}") if file else Settings()
    url = database_url(settings)
    if url.drivername == "sqlite" and not (file and Path(file).is_file()):
        raise PartitionError("it has neither the SQLite file nor COUNTERPOISE_DATABASE_URL")
    database = replace(Database.connect(settings), project=project)
    try:
        dataset = StoredDataset(database, id)
        # Chunks that a retyping has written since are another table's.
        dataset.row.first_chunk = first_chunk
        yield from dataset._read(as_written, positions, names)
    except (CounterpoiseError, SQLAlchemyError) as error:
        raise PartitionError("its database does not answer, or lacks the dataset") from error
    finally:
        database.engine.dispose()
