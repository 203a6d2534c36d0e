from counterpoise import profile
from counterpoise.profile import OutlierSpec, check_outliers
from counterpoise.tables import Table
from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.outliers.schemas import OutliersRequest
from counterpoise_service.reports.store import save_report


def check(database: Database, request: OutliersRequest) -> None:
    check_outliers(StoredDataset(database, request.dataset_id).outline_for(request, []), request)


def run(work: JobContext) -> Save:
    request = OutliersRequest.model_validate(work.request)
    stored = StoredDataset(work.database, request.dataset_id)
    table = stored.table_for(request, work, as_written=stored.identifiers)
    found = profile.find_outliers(table, request, work.progress)
    return lambda session: save_report(session, "outliers", request.dataset_id, work.request, found)


def warm_up(table: Table, progress: Progress) -> None:
    profile.find_outliers(table, OutlierSpec(target="target"), progress)
