"""Store a table. It is first encoded onto disk, so that its one transaction is short."""

import io
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import polars as pl
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from counterpoise.errors import InputError
from counterpoise.notices import details_of
from counterpoise.tables import Column, RetypeOptions, Retyping
from counterpoise.tables.spellings import spelling_name
from counterpoise.tables.table import no_such_column
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import utc_now
from counterpoise_service.datasets.orm import ChunkRow, DatasetRow
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.schemas import MAX_NAME_LENGTH, Dataset, DatasetChanges, Origin
from counterpoise_service.errors import ConflictError
from counterpoise_service.predictions.gil_yielding import yield_gil

CHUNK_BYTES = 16 << 20
# Each column of a chunk has a fixed cost, so a very wide table gets larger chunks.
_COLUMN_BYTES = 32 << 10


class StagedRows:
    """Parquet chunks in a temporary file, which has no name and so cannot be left behind."""

    def __init__(self, frames: Iterable[pl.DataFrame], scratch_dir: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=scratch_dir)  # noqa: SIM115
        self._sizes: list[int] = []
        self._chunk_rows: list[int] = []
        self._names: set[str] = set()
        for chunk in _chunks(frames):
            yield_gil()
            content = io.BytesIO()
            chunk.write_parquet(content, compression="lz4", statistics=False)
            self._sizes.append(self._file.write(content.getbuffer()))
            self._chunk_rows.append(chunk.height)
            self._names.update(chunk.columns)

    def save(
        self,
        session: Session,
        name: str,
        origin: Origin,
        columns: Sequence[Column],
        warnings: Sequence[str],
    ) -> DatasetRow:
        name = "".join(filter(str.isprintable, name))[:MAX_NAME_LENGTH]
        dataset = DatasetRow(name=name, origin=origin, first_chunk=0)
        self._store(session, dataset, columns, warnings)
        return dataset

    def replace(
        self,
        session: Session,
        dataset: DatasetRow,
        columns: Sequence[Column],
        warnings: Sequence[str],
    ) -> None:
        """Put these rows in the place of the dataset's own."""
        session.execute(delete(ChunkRow).filter_by(dataset_id=dataset.id))
        dataset.first_chunk += len(dataset.chunk_rows)
        self._store(session, dataset, columns, warnings)

    def _store(
        self,
        session: Session,
        dataset: DatasetRow,
        columns: Sequence[Column],
        warnings: Sequence[str],
    ) -> None:
        dataset.n_rows, dataset.n_bytes = sum(self._chunk_rows), sum(self._sizes)
        dataset.chunk_rows = self._chunk_rows
        dataset.columns = [column.model_dump(mode="json") for column in columns]
        dataset.spelt_columns = [c.name for c in columns if spelling_name(c.name) in self._names]
        dataset.warnings = details_of(list(warnings))
        session.add(dataset)
        session.flush()
        with self._file as file:
            file.seek(0)
            for position, size in enumerate(self._sizes, dataset.first_chunk):
                chunk = ChunkRow(dataset_id=dataset.id, position=position, content=file.read(size))
                session.add(chunk)
                session.flush()
                session.expire(chunk)


def _chunks(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    for frame in frames:
        most_bytes = max(CHUNK_BYTES, frame.width * _COLUMN_BYTES)
        n_chunks = max(1, math.ceil(frame.estimated_size() / most_bytes))
        if frame.height:
            yield from frame.iter_slices(math.ceil(frame.height / n_chunks))
        else:
            yield frame


def change_dataset(
    database: Database, id: str, changes: DatasetChanges, scratch_dir: Path
) -> Dataset:
    """Change a dataset's column types, or the choices that are kept with it."""
    stored = StoredDataset(database, id)
    _check_changes(changes, stored.names)
    if changes.types:
        read = partial(stored.chunks, as_written=True)
        retyping = Retyping(stored.columns, stored.row.notices, read, changes)
        staged = StagedRows(retyping.batches(with_spellings=True), scratch_dir)
    with database.write() as session:
        session.execute(select(DatasetRow.id).filter_by(id=id).with_for_update())
        dataset = DatasetRow.find(session, id)
        if changes.types:
            if dataset.first_chunk != stored.row.first_chunk:
                raise ConflictError("Another request retyped the dataset meanwhile. Try again.")
            staged.replace(session, dataset, retyping.columns, retyping.warnings)
            dataset.retyped_at, dataset.digest = utc_now(), None
        if "choice" in changes.model_fields_set:
            dataset.choice = changes.choice.model_dump(mode="json") if changes.choice else None
        return Dataset.model_validate(dataset)


def _check_changes(changes: DatasetChanges, names: list[str]) -> None:
    options = (changes.model_fields_set & RetypeOptions.model_fields.keys()) - {"types"}
    if options and not changes.types:
        raise InputError(f"`{min(options)}` applies to the columns in `types`. Name them there.")
    if choice := changes.choice:
        for name in {choice.target or names[0], *choice.ignore}.difference(names):
            raise InputError(f"In `choice`: {no_such_column(name, names)}")
