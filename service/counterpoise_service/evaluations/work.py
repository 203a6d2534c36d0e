import polars as pl

from counterpoise import evaluation
from counterpoise.errors import InputError
from counterpoise.evaluation import EvaluationSpec
from counterpoise.tables import Table
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.evaluations.schemas import EvaluationOutcome, EvaluationRequest
from counterpoise_service.jobs.kinds import JobContext, Save
from counterpoise_service.jobs.memory import memory_cap
from counterpoise_service.predictions.cache import ServedModel, read_model
from counterpoise_service.reports.store import save_report


def check(database: Database, request: EvaluationRequest) -> None:
    outline = Table(pl.DataFrame(), StoredDataset(database, request.dataset_id).columns)
    models = {name: served.model for name, served in _versions(database, request).items()}
    evaluation.check_evaluation(models, outline, request)


def run(work: JobContext) -> Save:
    request = EvaluationRequest.model_validate(work.request)
    versions = _versions(work.database, request)
    found = evaluation.evaluate_models(
        {name: served.model for name, served in versions.items()},
        StoredDataset(work.database, request.dataset_id).lazy(),
        progress=work.progress,
        memory_bytes=memory_cap(work.settings),
        **{name: getattr(request, name) for name in EvaluationSpec.model_fields},
    )
    outcome = EvaluationOutcome(**dict(found), model_ids=[each.id for each in versions.values()])
    return lambda session: save_report(
        session, "evaluations", request.dataset_id, work.request, outcome
    )


def _versions(database: Database, request: EvaluationRequest) -> dict[str, ServedModel]:
    versions: dict[str, ServedModel] = {}
    for reference in request.models:
        served = read_model(database, reference)
        if (name := f"{served.name}:{served.version}") in versions:
            raise InputError(f"`models` names {name} twice.")
        versions[name] = served
    return versions
