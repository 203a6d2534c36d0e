from sqlalchemy.orm import Session

from counterpoise import labelling
from counterpoise.tables import Table
from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.writing import StagedRows
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.labellings.schemas import LabellingOutcome, LabellingRequest
from counterpoise_service.reports.store import save_report


def check(database: Database, request: LabellingRequest) -> None:
    stored = StoredDataset(database, request.dataset_id)
    labelling.labelled_so_far(stored.outline([request.target, *stored.identifiers[:1]]), request)


def run(work: JobContext) -> Save:
    request = LabellingRequest.model_validate(work.request)
    source = StoredDataset(work.database, request.dataset_id)
    table = source.table()
    found, staged = labelling.choose_rows(table, request, work.progress), None
    if request.save:
        table = labelling.with_labels(table, request.target, labels=request.labels)
        staged = StagedRows([table.frame], work.settings.scratch_dir)

    def save(session: Session) -> str:
        name = f"{source.row.name} (labelled)"
        copy = staged and staged.save(session, name, "labelling", table.columns, table.warnings)
        outcome = LabellingOutcome(**dict(found), dataset_id=copy.id if copy else None)
        return save_report(session, "labellings", request.dataset_id, work.request, outcome)

    return save


def warm_up(table: Table, progress: Progress) -> None:
    half_labelled = table.frame.with_columns(table.frame["target"].shift(table.n_rows // 2))
    spec = labelling.LabellingSpec(target="target")
    labelling.choose_rows(table.with_frame(half_labelled), spec, progress)
