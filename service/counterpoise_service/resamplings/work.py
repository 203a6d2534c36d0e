from sqlalchemy.orm import Session

from counterpoise import profile, resampling
from counterpoise.errors import InputError
from counterpoise.method import MethodSpec
from counterpoise.sampling import ResampleSpec
from counterpoise.tables import Table, infer_task
from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.writing import StagedRows
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.reports.store import save_report
from counterpoise_service.resamplings.schemas import ResamplingOutcome, ResamplingRequest


def check(database: Database, request: ResamplingRequest) -> None:
    outline = StoredDataset(database, request.dataset_id).outline(request.named_columns)
    resampling.check(outline, request)
    task = request.task or infer_task(outline, request.target)[0]
    if request.projection and task == "regression":
        raise InputError("A `projection` needs a target with classes.")


def run(work: JobContext) -> Save:
    request = ResamplingRequest.model_validate(work.request)
    source = StoredDataset(work.database, request.dataset_id)
    read = {request.target, request.time, request.weight}
    table = source.table(as_written={*request.ignore, *source.identifiers} - read)
    new = resampling.resample(table, request, work.progress)
    projection = None
    if request.projection:
        projection = profile.project_resampling(
            table, new.table, request.target, request.seed, request.carried
        )
    staged = StagedRows([new.table.frame], work.settings.scratch_dir)

    def save(session: Session) -> str:
        name = f"{source.row.name} ({new.resampler})"
        dataset = staged.save(session, name, "resampling", new.table.columns, new.report.warnings)
        outcome = ResamplingOutcome(
            **dict(new.report), dataset_id=dataset.id, projection=projection
        )
        return save_report(session, "resamplings", request.dataset_id, work.request, outcome)

    return save


def warm_up(table: Table, progress: Progress) -> None:
    for name in ("smote_tomek", "enn"):
        spec = ResampleSpec(target="target", resampler=MethodSpec(name=name))
        resampling.resample(table, spec, progress)
