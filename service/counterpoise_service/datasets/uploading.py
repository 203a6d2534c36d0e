"""Store an uploaded file, unless it is stored already."""

import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise.tables import open_table
from counterpoise_service.api.idempotency import IdempotentWriter
from counterpoise_service.datasets.orm import DatasetRow
from counterpoise_service.datasets.schemas import Dataset, UploadOptions
from counterpoise_service.datasets.writing import StagedRows
from counterpoise_service.settings import Settings


def store_upload(
    path: Path, name: str, options: UploadOptions, settings: Settings, writer: IdempotentWriter
) -> tuple[Dataset, bool]:
    """The dataset, and whether it is a new one."""
    digest = _digest(path, name, options) if options.reuse else None
    if digest:
        with writer.database.read() as session:
            if earlier := session.scalar(select(DatasetRow).filter_by(digest=digest).limit(1)):
                return Dataset.model_validate(earlier), False

    def stage() -> Callable[[Session], Dataset]:
        with open_table(path, options, settings.table_limits(settings.max_table_bytes)) as table:
            staged = StagedRows(table.batches(with_spellings=True), settings.scratch_dir)

        def save(session: Session) -> Dataset:
            dataset = staged.save(session, name, "upload", table.columns, table.warnings)
            dataset.digest = digest
            return Dataset.model_validate(dataset)

        return save

    return writer.write(Dataset, stage, path, options), True


def _digest(path: Path, name: str, options: UploadOptions) -> str:
    """Another release may read the same file otherwise."""
    with path.open("rb") as file:
        content = hashlib.file_digest(file, "sha256").hexdigest()
    facts = (content, name, options.model_dump_json(), version("counterpoise"))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
