"""Promotion and rollback. Each request sees the old version or the new one, never a gap."""

import re
from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise.errors import InputError
from counterpoise_service.api.caller import Caller, CurrentCaller
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.paging import page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import utc_now
from counterpoise_service.errors import ConflictError, NotFoundError
from counterpoise_service.models.lookup import ALIAS_PATTERN, begin_change, find_model
from counterpoise_service.models.tables import AliasRow, ModelRow
from counterpoise_service.registry.schemas import Alias, Promotion
from counterpoise_service.schemas import Page, Paging

MAX_EARLIER = 100

router = APIRouter(prefix="/v1/models/{model}/aliases", tags=["registry"], responses=problems(404))


@router.get("")
def list_aliases(
    model: str, caller: CurrentCaller, paging: Annotated[Paging, Query()]
) -> Page[Alias]:
    """The aliases of all the versions with this model's name."""
    with caller.database.read() as session:
        rows = select(AliasRow).filter_by(name=find_model(session, model).name)
        return page(session, rows.order_by(AliasRow.alias), paging, Alias.model_validate)


@router.put("/{alias}", responses=problems(409))
def set_alias(model: str, alias: str, promotion: Promotion, caller: CurrentCaller) -> Alias:
    """Point the alias at a version. One that cannot be loaded is refused."""
    if not re.fullmatch(ALIAS_PATTERN, alias):
        raise InputError("An alias has up to 50 letters, digits, '_' and '-', a letter first.")
    with caller.database.read() as session:
        name = find_model(session, model).name
    loaded = caller.model(f"{name}:{promotion.version}")
    with caller.database.write() as session:
        begin_change(session)
        ModelRow.find(session, loaded.id)
        row = session.scalar(select(AliasRow).filter_by(name=name, alias=alias))
        if row is None:
            session.add(row := AliasRow(name=name, alias=alias, earlier=[]))
        elif row.version != loaded.version:
            row.earlier = [*row.earlier, row.version][-MAX_EARLIER:]
        row.version, row.moved_at = loaded.version, utc_now()
    return _announced(caller, row)


@router.post("/{alias}/rollback", responses=problems(409))
def roll_back_alias(
    model: str, alias: str, caller: CurrentCaller, idempotency: Idempotency
) -> Alias:
    """Point the alias at the last version that it meant before, and that still exists."""
    return _announced(caller, idempotency.write(Alias, partial(_rollback, caller, model, alias)))


def _rollback(caller: Caller, model: str, alias: str) -> Callable[[Session], Alias]:
    with caller.database.read() as session:
        row = _find_alias(session, model, alias)
        stored = set(session.scalars(select(ModelRow.version).filter_by(name=row.name)))
    present, earlier = row.version, [version for version in row.earlier if version in stored]
    if not earlier:
        raise ConflictError(f"{row.name}:{alias} has no earlier version to go back to.")
    loaded = caller.model(f"{row.name}:{earlier[-1]}")

    def save(session: Session) -> Alias:
        begin_change(session)
        ModelRow.find(session, loaded.id)
        if (row := _find_alias(session, model, alias)).version != present:
            raise ConflictError(f"{row.name}:{alias} has just been moved by someone else.")
        row.version, row.earlier, row.moved_at = loaded.version, earlier[:-1], utc_now()
        return Alias.model_validate(row)

    return save


@router.delete("/{alias}", status_code=204)
def delete_alias(model: str, alias: str, caller: CurrentCaller) -> None:
    """Remove the alias. Its version is kept."""
    with caller.database.write() as session:
        begin_change(session)
        session.delete(_find_alias(session, model, alias))
    caller.services.models.refresh()


def _find_alias(session: Session, model: str, alias: str) -> AliasRow:
    name = find_model(session, model).name
    query = select(AliasRow).filter_by(name=name, alias=alias)
    if not re.fullmatch(ALIAS_PATTERN, alias) or (row := session.scalar(query)) is None:
        raise NotFoundError(f"The model {name!r} has no alias {alias!r}.")
    return row


def _announced(caller: Caller, row: AliasRow | Alias) -> Alias:
    caller.services.models.refresh()
    return Alias.model_validate(row)
