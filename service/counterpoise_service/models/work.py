import time
from dataclasses import replace

from sqlalchemy.orm import Session

from counterpoise import search
from counterpoise.notices import Notice
from counterpoise.search import TrainSpec
from counterpoise.tables import Table, infer_task
from counterpoise.types import Progress
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.models.lookup import begin_change
from counterpoise_service.models.schemas import ModelRequest, QueuedModelRequest
from counterpoise_service.models.store import NewVersion, add_version, default_name
from counterpoise_service.models.succession import (
    Predecessor,
    fitting_name,
    held_back,
    in_order_of,
    require_compatible,
)


def check(database: Database, request: ModelRequest) -> None:
    table = StoredDataset(database, request.dataset_id).outline_for(request, request.named_columns)
    search.check(table, request)
    if request.name is not None:
        with database.read() as session:
            require_compatible(session, request.name, request.target, _task(table, request))


def run(work: JobContext) -> Save:
    from counterpoise_service.registry.reports import file_with_report

    start = time.monotonic()
    request = QueuedModelRequest.model_validate(work.request)
    dataset = StoredDataset(work.database, request.dataset_id)
    table, wanted = dataset.table_for(request, work), request.name or default_name(dataset.row.name)
    task = _task(table, request)
    with work.database.read() as session:
        name = fitting_name(session, wanted, request.target, task)
        before = Predecessor.of(session, name)
    loading = loading_seconds(table, start, request)
    fields = {name: value for name, value in work.request.items() if name in TrainSpec.model_fields}
    asked = TrainSpec.model_validate(fields)
    spec = before.inherited(table, asked) if before else asked
    columns = before.columns(work.database) if before else None
    table = in_order_of(table, columns) if columns else table
    trained = search.train(table, spec, work.progress, work.settings.scheduler, spent_s=loading)
    report = trained.report
    report.warnings += before.notices(columns, asked, trained) if before else []
    source = {"name": name, "dataset_id": dataset.row.id, "dataset_name": dataset.row.name}
    content = file_with_report(trained.model, report, **source)
    new = NewVersion(report, content, name, "trained", request.by, dataset.row.id)

    def save(session: Session) -> str:
        # Another job may have taken the name meanwhile, or someone may have set its decision.
        begin_change(session)
        name = fitting_name(session, wanted, report.target, report.task)
        now, notices = Predecessor.of(session, name), list[str]()
        objection = now and now.objection(asked, report)
        if now and before and now.id == before.id and now.rule != before.rule:
            objection = f"the decision of {now.reference} changed during the training"
        if objection:
            notices.append(held_back(name, objection))
        if name != wanted:
            text = f"The name {wanted!r} is for another target, so this model is {name!r}."
            notices.append(Notice("name_taken", text, name=name))
        told = report.model_copy(update={"warnings": [*notices, *report.warnings]})
        row = add_version(session, name, replace(new, report=told), holds_back=bool(objection))
        return f"/v1/models/{row.id}"

    return save


def loading_seconds(table: Table, start: float, spec: TrainSpec) -> float:
    """What counts against the budget. Reading a table past memory could take all of it."""
    seconds = 0.0 if table.sample else round(time.monotonic() - start, 1)
    return min(seconds, spec.time_budget_s / 2)


def warm_up(table: Table, progress: Progress) -> None:
    search.train(table, TrainSpec(target="target", time_budget_s=20), progress)


def _task(table: Table, spec: TrainSpec) -> str:
    return spec.task or infer_task(table, spec.target)[0]
