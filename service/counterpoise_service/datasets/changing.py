"""Change a dataset's column types, or the choices that are kept with it."""

from functools import partial
from pathlib import Path

from sqlalchemy import select

from counterpoise.errors import InputError
from counterpoise.tables import RetypeOptions, Retyping
from counterpoise.tables.table import no_such_column
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import utc_now
from counterpoise_service.datasets.orm import DatasetRow
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.schemas import Dataset, DatasetChanges
from counterpoise_service.datasets.writing import StagedRows
from counterpoise_service.errors import ConflictError


def change_dataset(
    database: Database, id: str, changes: DatasetChanges, scratch_dir: Path
) -> Dataset:
    stored = StoredDataset(database, id)
    _check(changes, [column.name for column in stored.columns])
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


def _check(changes: DatasetChanges, names: list[str]) -> None:
    options = (changes.model_fields_set & RetypeOptions.model_fields.keys()) - {"types"}
    if options and not changes.types:
        raise InputError(f"`{min(options)}` applies to the columns in `types`. Name them there.")
    if choice := changes.choice:
        for name in {choice.target or names[0], *choice.ignore}.difference(names):
            raise InputError(f"In `choice`: {no_such_column(name, names)}")
