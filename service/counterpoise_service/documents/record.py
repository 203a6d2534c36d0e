"""What the database knows of a model, for its document."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from counterpoise.errors import InputError
from counterpoise_service.evaluations.schemas import Evaluation
from counterpoise_service.evaluations.store import evaluations_of
from counterpoise_service.models.audit_log import changes_of
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.models.schemas import Change, Model
from counterpoise_service.models.store import report_of
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.reports.store import find_report


@dataclass(frozen=True)
class ModelRecord:
    report: Model
    evaluation: Evaluation | None
    changes: list[Change]


def read_record(session: Session, served: ServedModel, evaluation_id: str | None) -> ModelRecord:
    row = ModelRow.find(session, served.id)
    return ModelRecord(
        Model.model_validate({"importance": served.model.importance} | report_of(row)),
        _evaluation(session, served.id, evaluation_id),
        list(map(Change.model_validate, session.scalars(changes_of(row.name)))),
    )


def _evaluation(session: Session, model_id: str, id: str | None) -> Evaluation | None:
    rows = [find_report(session, "evaluations", id)] if id else evaluations_of(session, model_id)
    if not rows:
        return None
    found = Evaluation(**dict(ReportSummary.model_validate(rows[0])), **rows[0].content)
    if model_id not in found.model_ids:
        raise InputError(f"The evaluation {id!r} did not judge this version of the model.")
    return found
