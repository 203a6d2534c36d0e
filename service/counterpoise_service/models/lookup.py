"""Which model a reference means, and how server processes learn that the answer has changed."""

import re
from typing import Any

from sqlalchemy import Select, select, update
from sqlalchemy.orm import Session

from counterpoise_service.errors import NotFoundError
from counterpoise_service.models.orm import ModelRow, RevisionRow
from counterpoise_service.schemas import ALIAS_PATTERN, ID_PATTERN, NAME_PATTERN

REFERENCE = re.compile(
    f"(?P<name>{NAME_PATTERN})(?::(?P<version>[0-9]{{1,9}})|:(?P<alias>{ALIAS_PATTERN}))?"
)


def find_model(session: Session, reference: str) -> ModelRow:
    """`reference` is an id, `name:version`, `name:alias`, or a name for its live version."""
    if re.fullmatch(ID_PATTERN, reference):
        return ModelRow.find(session, reference)
    if parts := REFERENCE.fullmatch(reference):
        query = _versions(parts["name"])
        if parts["version"]:
            query = query.filter_by(version=int(parts["version"]))
        if parts["alias"]:
            query = query.join(ModelRow.aliases).filter_by(alias=parts["alias"])
        if row := session.scalar(query.limit(1)):
            return row
    raise NotFoundError(
        f"There is no model {reference!r}. Give an id, a name, name:version or name:alias."
    )


def live_version(session: Session, name: str) -> ModelRow | None:
    """What the bare name means: its latest version that is not held back, if it has one."""
    return session.scalar(_versions(name).limit(1))


def _versions(name: str) -> Select[Any]:
    order = (ModelRow.is_held_back, ModelRow.version.desc())
    return select(ModelRow).filter_by(name=name).order_by(*order)


def valid_name(text: str) -> str:
    name = re.sub(r"[^\w.]+", "-", text).strip("-.")[:100] or "model"
    return f"model-{name}" if re.fullmatch(ID_PATTERN, name) else name


def begin_change(session: Session) -> None:
    """Call before reading what you will change. It makes such changes take turns, and known."""
    session.execute(update(RevisionRow).values(revision=RevisionRow.revision + 1))


def current_revision(session: Session) -> int:
    return session.execute(select(RevisionRow.revision)).scalar_one()
