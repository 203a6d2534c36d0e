"""Aliases in SQL. Every move is one transaction, and is recorded with its author."""

import re

from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise_service.database.rows import utc_now
from counterpoise_service.errors import ConflictError, NotFoundError
from counterpoise_service.models.audit_log import changes_of, record
from counterpoise_service.models.lookup import begin_change, find_model
from counterpoise_service.models.orm import AliasRow, ModelRow
from counterpoise_service.models.succession import Predecessor
from counterpoise_service.registry.schemas import Alias
from counterpoise_service.schemas import ALIAS_PATTERN

MAX_EARLIER = 100


def find_alias(session: Session, model: str, alias: str) -> AliasRow:
    name = find_model(session, model).name
    query = select(AliasRow).filter_by(name=name, alias=alias)
    if not re.fullmatch(ALIAS_PATTERN, alias) or (row := session.scalar(query)) is None:
        raise NotFoundError(f"The model {name!r} has no alias {alias!r}.")
    return row


def point_alias(session: Session, model_id: str, alias: str, by: str | None) -> Alias:
    if not re.fullmatch(ALIAS_PATTERN, alias):
        raise InputError("An alias has up to 50 letters, digits, '_' and '-', a letter first.")
    begin_change(session)
    model = ModelRow.find(session, model_id)
    row = session.scalar(select(AliasRow).filter_by(name=model.name, alias=alias))
    left = row.version if row else None
    if row is None:
        session.add(row := AliasRow(name=model.name, alias=alias, earlier=[]))
    elif left == model.version:
        return Alias.model_validate(row)
    else:
        row.earlier = [*row.earlier, left][-MAX_EARLIER:]
    row.version, row.moved_at = model.version, utc_now()
    record(session, "promoted", row.name, row.version, by, alias=alias, left=left)
    return _moved(session, row, left)


def rollback_target(session: Session, row: AliasRow, leaving: int | None) -> int:
    """The version to go back to. A request that came twice must not go back twice."""
    reference = f"{row.name}:{row.alias}"
    if leaving not in (None, row.version):
        raise ConflictError(f"{reference} means version {row.version} now, not {leaving}.")
    stored = set(session.scalars(select(ModelRow.version).filter_by(name=row.name)))
    if not (earlier := [version for version in row.earlier if version in stored]):
        raise ConflictError(f"{reference} has no earlier version to go back to.")
    last = session.scalar(changes_of(row.name).filter_by(alias=row.alias).limit(1))
    if leaving is None and last and last.action == "rolled_back":
        raise ConflictError(
            f"{reference} was rolled back already, from version {last.left} to {row.version}. "
            f"To go on to version {earlier[-1]}, set `leaving` to {row.version}."
        )
    return earlier[-1]


def roll_back(session: Session, model_id: str, alias: str, leaving: int, by: str | None) -> Alias:
    """Point the alias at the model that `rollback_target` named."""
    begin_change(session)
    version, row = ModelRow.find(session, model_id).version, find_alias(session, model_id, alias)
    if rollback_target(session, row, leaving) != version:
        raise ConflictError(f"{row.name}:{alias} has just been moved by someone else.")
    last = len(row.earlier) - 1 - row.earlier[::-1].index(version)
    row.version, row.earlier, row.moved_at = version, row.earlier[:last], utc_now()
    record(session, "rolled_back", row.name, version, by, alias=alias, left=leaving)
    return _moved(session, row, leaving)


def remove_alias(session: Session, model: str, alias: str, by: str | None) -> None:
    begin_change(session)
    row = find_alias(session, model, alias)
    record(session, "unaliased", row.name, row.version, by, alias=alias)
    session.delete(row)


def _moved(session: Session, row: AliasRow, left: int | None) -> Alias:
    """Each version has its own decision, so moving an alias may change the rule too."""
    moved = Alias.model_validate(row).model_copy(update={"left": left})
    query = (
        select(ModelRow).filter_by(name=row.name).where(ModelRow.version.in_([left, row.version]))
    )
    versions = {
        each.version: Predecessor.of_version(session, each) for each in session.scalars(query)
    }
    if left in versions and (old := versions[left]).aim != (new := versions[row.version]).aim:
        text = f"{new.reference} decides by {new.aim}, and {old.reference} did by {old.aim}."
        moved.warnings.append(Notice("decision_differs", text, left=left))
    return moved
