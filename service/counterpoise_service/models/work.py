import time

from sqlalchemy.orm import Session

from counterpoise import search
from counterpoise.search import TrainSpec
from counterpoise.tables import Table
from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.jobs.kinds import Save, Work
from counterpoise_service.models.schemas import ModelRequest
from counterpoise_service.models.store import add_version, default_name


def check(database: Database, request: ModelRequest) -> None:
    search.check(
        StoredDataset(database, request.dataset_id).outline(request.named_columns), request
    )


def run(work: Work) -> Save:
    from counterpoise_service.registry.reports import file_with_report

    start = time.monotonic()
    request = ModelRequest.model_validate(work.request)
    dataset = StoredDataset(work.database, request.dataset_id)
    table = dataset.table()
    # The budget is the whole job's, so loading a large table counts against it.
    loading = min(round(time.monotonic() - start, 1), request.time_budget_s / 2)
    fields = {name: value for name, value in work.request.items() if name in TrainSpec.model_fields}
    spec = TrainSpec.model_validate(fields | {"time_budget_s": request.time_budget_s - loading})
    trained = search.train(table, spec, work.progress, work.settings.scheduler)
    source = {"dataset_id": dataset.row.id, "dataset_name": dataset.row.name}
    content = file_with_report(trained.model, trained.report, **source)

    def save(session: Session) -> str:
        name = request.name or default_name(dataset.row.name)
        return (
            f"/v1/models/{add_version(session, name, dataset.row.id, trained.report, content).id}"
        )

    return save


def warm_up(table: Table, progress: Progress) -> None:
    search.train(table, TrainSpec(target="target", time_budget_s=20), progress)
