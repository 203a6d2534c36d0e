"""The limits that a job must be within to be queued."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from counterpoise.errors import LimitError
from counterpoise.tables import class_target, infer_task
from counterpoise.types import Spec
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.errors import TooManyError
from counterpoise_service.jobs.orm import JobRow


def check_queue(session: Session, limit: int) -> None:
    if (session.scalar(select(func.count(JobRow.id)).filter_by(status="queued")) or 0) >= limit:
        raise TooManyError(
            f"The project already has its limit of {limit:,} queued jobs. Wait or cancel some, "
            "or raise COUNTERPOISE_MAX_QUEUED_JOBS on the server."
        )


def check_classes(database: Database, spec: Spec, limit: int | None) -> None:
    """With no `limit` set, each kind's own holds, and its `check` has applied it."""
    fields = dict(spec)
    if limit is None or (target := fields.get("target")) is None:
        return
    for id in fields.get("dataset_ids") or [fields["dataset_id"]]:
        table = StoredDataset(database, id).outline_for(spec, [target])
        if (fields.get("task") or infer_task(table, target)[0]) != "classification":
            continue
        if (n_classes := len(class_target(table, target).classes)) > limit:
            raise LimitError(
                f"Target {target!r} has {n_classes:,} classes, past the limit of {limit:,}. "
                "Choose another column, or raise COUNTERPOISE_MAX_CLASSES on the server."
            )
