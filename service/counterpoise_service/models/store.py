"""Models in SQL: adding a version, reading one, moving its decision."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from counterpoise.decision import Estimate
from counterpoise.search import Report
from counterpoise_service.models.files import policy_to_bytes, write_file
from counterpoise_service.models.lookup import begin_change
from counterpoise_service.models.schemas import ModelSummary
from counterpoise_service.models.tables import DecisionRow, MetricRow, ModelRow, NameRow
from counterpoise_service.schemas import ID_PATTERN

if TYPE_CHECKING:
    from counterpoise.scoring import Policy

# In a stored report. The importance of one without it came from a former method.
HAS_SHAPLEY_IMPORTANCE = "has_shapley_importance"


def default_name(dataset_name: str) -> str:
    """`Sales 2024.csv.gz` gives `Sales-2024`."""
    stem = re.sub(r"(\.[A-Za-z]\w{0,7})?(\.gz)?$", "", dataset_name, count=1)
    name = re.sub(r"[^\w.]+", "-", stem).strip("-.")[:100] or "model"
    return f"model-{name}" if re.fullmatch(ID_PATTERN, name) else name


def add_version(
    session: Session, name: str, dataset_id: str | None, report: Report, content: bytes
) -> ModelRow:
    begin_change(session)
    counter = session.scalar(select(NameRow).filter_by(name=name))
    if counter is None:
        session.add(counter := NameRow(name=name, last_version=0))
    counter.last_version += 1
    details = report.model_dump(mode="json", exclude={"metrics", "decision"})
    summary = {field: details.pop(field) for field in ModelSummary.model_fields if field in details}
    row = ModelRow(
        name=name,
        version=counter.last_version,
        dataset_id=dataset_id,
        summary=summary,
        report=details | {HAS_SHAPLEY_IMPORTANCE: True},
        decision=report.decision,
    )
    session.add(row)
    _set_metrics(row, report.metrics)
    session.flush()
    write_file(session, row.id, content)
    session.add(DecisionRow(model_id=row.id, number=1, decision=report.decision))
    return row


def move_decision(
    session: Session, model_id: str, policy: "Policy", metrics: Mapping[str, Estimate]
) -> ModelRow:
    begin_change(session)
    row = ModelRow.find(session, model_id)
    row.decision, row.policy = policy.describe(), policy_to_bytes(policy)
    _set_metrics(row, metrics)
    last = session.scalar(select(func.max(DecisionRow.number)).filter_by(model_id=row.id))
    session.add(DecisionRow(model_id=row.id, number=(last or 0) + 1, decision=row.decision))
    return row


def summary_of(row: ModelRow) -> dict[str, Any]:
    metrics = {m.name: Estimate.model_validate(m, from_attributes=True) for m in row.metrics}
    return {
        "id": row.id,
        "name": row.name,
        "version": row.version,
        "aliases": [alias.alias for alias in row.aliases],
        "created_at": row.created_at,
        "dataset_id": row.dataset_id,
        **row.summary,
        "decision": row.decision,
        "metrics": metrics,
    }


def _set_metrics(row: ModelRow, metrics: Mapping[str, Estimate]) -> None:
    known = {metric.name: metric for metric in row.metrics}
    for name, estimate in metrics.items():
        if name not in known:
            row.metrics.append(known.setdefault(name, MetricRow(name=name, position=len(known))))
        for field, value in estimate:
            setattr(known[name], field, value)
