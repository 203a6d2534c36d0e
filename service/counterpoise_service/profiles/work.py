from counterpoise import search
from counterpoise.profile import ProfileSpec, check_profile
from counterpoise.tables import Table
from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.profiles.schemas import ProfileRequest
from counterpoise_service.reports.store import save_report


def check(database: Database, request: ProfileRequest) -> None:
    check_profile(
        StoredDataset(database, request.dataset_id).outline_for(request, request.named_columns),
        request,
    )


def run(work: JobContext) -> Save:
    request = ProfileRequest.model_validate(work.request)
    table = StoredDataset(work.database, request.dataset_id).table_for(request, work)
    found = search.characterize(table, request, work.progress)
    return lambda session: save_report(session, "profiles", request.dataset_id, work.request, found)


def warm_up(table: Table, progress: Progress) -> None:
    search.characterize(table, ProfileSpec(target="target"), progress)
