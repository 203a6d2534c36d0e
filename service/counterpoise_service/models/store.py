"""Models in SQL: adding a version, reading one, moving its decision."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from counterpoise.decision import Estimate, Rule
from counterpoise.scoring import Policy
from counterpoise.search import Report
from counterpoise_service.errors import ConflictError
from counterpoise_service.models.audit_log import record
from counterpoise_service.models.files import policy_to_bytes, write_file
from counterpoise_service.models.lookup import begin_change, find_model, live_version, valid_name
from counterpoise_service.models.orm import DecisionRow, MetricRow, ModelRow, NameRow
from counterpoise_service.models.schemas import Action, ModelSummary, Parent
from counterpoise_service.models.succession import require_compatible

# In a stored report. The importance of one without it came from a former method.
HAS_SHAPLEY_IMPORTANCE = "has_shapley_importance"


def default_name(dataset_name: str) -> str:
    """`Sales 2024.csv.gz` gives `Sales-2024`."""
    stem = re.sub(r"(\.[A-Za-z]\w{0,7})?(\.gz)?$", "", dataset_name, count=1)
    return valid_name(stem)


@dataclass(frozen=True)
class NewVersion:
    """A model on its way into the store. `content` is its file, which holds `name_in_file`."""

    report: Report
    content: bytes
    name_in_file: str | None
    action: Action
    by: str | None
    dataset_id: str | None = None
    parent: Parent | None = None


def add_version(session: Session, name: str, new: NewVersion, holds_back: bool = False) -> ModelRow:
    """The bare name means it from now on, unless it is held back."""
    begin_change(session)
    report, live = new.report, live_version(session, name)
    require_compatible(session, name, report.target, report.task)
    counter = session.scalar(select(NameRow).filter_by(name=name))
    if counter is None:
        session.add(counter := NameRow(name=name, last_version=0))
    counter.last_version += 1
    details = report.model_dump(mode="json", exclude={"metrics", "decision"})
    summary = {field: details.pop(field) for field in ModelSummary.model_fields if field in details}
    row = ModelRow(
        name=name,
        version=counter.last_version,
        dataset_id=new.dataset_id,
        is_held_back=holds_back and live is not None,
        name_in_file=new.name_in_file,
        summary=summary | {"parent": new.parent and new.parent.model_dump(mode="json")},
        report=details | {HAS_SHAPLEY_IMPORTANCE: True},
        decision=report.decision,
    )
    session.add(row)
    _set_metrics(row, report.metrics)
    session.flush()
    write_file(session, row.id, new.content)
    session.add(DecisionRow(model_id=row.id, number=1, decision=report.decision, by=new.by))
    left = live.version if live and not row.is_held_back else None
    record(session, new.action, name, row.version, new.by, decision=row.decision, left=left)
    if row.is_held_back:
        record(session, "held_back", name, row.version, new.by)
    return row


def move_decision(
    session: Session,
    model_id: str,
    policy: Policy,
    metrics: Mapping[str, Estimate],
    by: str | None,
    aim: Rule | None = None,
) -> ModelRow:
    """`aim` is the rule that a refit has turned into this policy's threshold."""
    begin_change(session)
    row = ModelRow.find(session, model_id)
    row.decision, row.policy = policy.describe(), policy_to_bytes(policy)
    _set_metrics(row, metrics)
    last = session.scalar(select(func.max(DecisionRow.number)).filter_by(model_id=row.id))
    past = DecisionRow(model_id=row.id, number=(last or 0) + 1, decision=row.decision, by=by)
    past.aim = aim.model_dump(mode="json", exclude_none=True) if aim else None
    session.add(past)
    action: Action = "refitted" if aim else "decided"
    record(session, action, row.name, row.version, by, decision=row.decision)
    return row


def release(session: Session, row: ModelRow, by: str | None) -> None:
    """Let the bare name mean a version that was held back, unless it has a later one."""
    if row.is_held_back:
        live = live_version(session, row.name)
        left = live.version if live and live.version < row.version else None
        row.is_held_back = False
        record(session, "released", row.name, row.version, by, left=left)


def delete_version(session: Session, reference: str, by: str | None) -> None:
    begin_change(session)
    if aliases := (row := find_model(session, reference)).aliases:
        raise ConflictError(
            f"{row.name}:{row.version} is served as {row.name}:{aliases[0].alias}. "
            "Move or delete that alias first."
        )
    record(session, "deleted", row.name, row.version, by)
    session.delete(row)


def summary_of(row: ModelRow) -> dict[str, Any]:
    metrics = {m.name: Estimate.model_validate(m, from_attributes=True) for m in row.metrics}
    return {
        "id": row.id,
        "name": row.name,
        "version": row.version,
        "aliases": [alias.alias for alias in row.aliases],
        "created_at": row.created_at,
        "dataset_id": row.dataset_id,
        "parent": None,
        **row.summary,
        "decision": row.decision,
        "metrics": metrics,
        "is_held_back": row.is_held_back,
    }


def report_of(row: ModelRow) -> dict[str, Any]:
    """The whole report. It lacks `importance` if the stored one came from a former method."""
    report = summary_of(row) | row.report
    if not report.pop(HAS_SHAPLEY_IMPORTANCE, False):
        report.pop("importance", None)
    return report


def _set_metrics(row: ModelRow, metrics: Mapping[str, Estimate]) -> None:
    """These and no others: the money that one rule saved is no figure of the next."""
    known = {metric.name: metric for metric in row.metrics}
    row.metrics = [known.get(name) or MetricRow(name=name) for name in metrics]
    for position, metric in enumerate(row.metrics):
        metric.position = position
        for field, value in metrics[metric.name]:
            setattr(metric, field, value)
