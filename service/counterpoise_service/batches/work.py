from collections import Counter
from collections.abc import Iterator

import polars as pl
from sqlalchemy.orm import Session

from counterpoise.batches import Batch
from counterpoise.tables import Column
from counterpoise.tables.table import type_of
from counterpoise_service.batches.schemas import BatchOutcome, BatchRequest
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.writing import StagedRows
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.predictions.cache import ServedModel, read_model
from counterpoise_service.predictions.rules import resolved
from counterpoise_service.reports.store import save_report


def check(database: Database, request: BatchRequest) -> None:
    _prepare(database, request)


def run(work: JobContext) -> Save:
    request = BatchRequest.model_validate(work.request)
    source, served, batch = _prepare(work.database, request)
    report, n_missing = batch.report, Counter[str]()
    schema: dict[str, pl.DataType] = {}

    def read() -> Iterator[pl.DataFrame]:
        # The top rows come only at the end, so progress is told as the input is read.
        for frame in source.frames(as_written=batch.kept):
            work.progress(report.n_rows / source.row.n_rows, f"{report.n_rows:,} rows scored")
            yield frame

    def scored() -> Iterator[pl.DataFrame]:
        for frame in batch.score(read, work.settings.scheduler):
            schema.update(frame.schema)
            n_missing.update({cells.name: cells.null_count() for cells in frame})
            yield frame

    staged = StagedRows(scored(), work.settings.scratch_dir)
    kept = {batch.kept[c.name]: c for c in source.described(batch.kept) if c.name in batch.kept}
    columns = [
        kept.get(name, Column(name=name, type=type_of(dtype))).model_copy(
            update={"name": name, "n_missing": n_missing[name]}
        )
        for name, dtype in schema.items()
    ]

    def save(session: Session) -> str:
        name = f"{source.row.name} ({served.name}:{served.version})"
        dataset = staged.save(session, name, "batch", columns, report.warnings)
        outcome = BatchOutcome(**dict(report), dataset_id=dataset.id, model=served.id)
        return save_report(session, "batches", request.dataset_id, work.request, outcome)

    return save


def _prepare(database: Database, request: BatchRequest) -> tuple[StoredDataset, ServedModel, Batch]:
    source = StoredDataset(database, request.dataset_id)
    served = read_model(database, request.model)
    policy = resolved(served.model, request.rule, None)
    return source, served, Batch(served.model, source.names, request.keep, policy, request)
