"""Who changed what a model's name means, and when. The record outlives the versions."""

from typing import Any

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from counterpoise_service.models.orm import ChangeRow
from counterpoise_service.models.schemas import Action


def record(
    session: Session, action: Action, name: str, version: int, by: str | None, **details: Any
) -> None:
    """Call it after `begin_change`, which makes the numbers take turns."""
    last = session.scalar(select(func.max(ChangeRow.number)).filter_by(name=name)) or 0
    row = ChangeRow(name=name, number=last + 1, action=action, version=version, by=by, **details)
    session.add(row)
    session.flush()


def changes_of(name: str) -> Select[Any]:
    """Newest first."""
    return select(ChangeRow).filter_by(name=name).order_by(ChangeRow.number.desc())
