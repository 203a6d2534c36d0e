"""Promotion and rollback. Each request sees the old version or the new one, never neither."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise_service.api.caller import Caller, CurrentCaller
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.paging import PageQuery, page
from counterpoise_service.api.problems import problems
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.orm import AliasRow
from counterpoise_service.registry.promotion import (
    find_alias,
    point_alias,
    remove_alias,
    roll_back,
    rollback_target,
)
from counterpoise_service.registry.schemas import Alias, Promotion, Rollback
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1/models/{model}/aliases", tags=["registry"], responses=problems(404))


@router.get("")
def list_aliases(model: str, caller: CurrentCaller, paging: PageQuery) -> Page[Alias]:
    """The aliases of all the versions with this model's name."""
    with caller.database.read() as session:
        rows = select(AliasRow).filter_by(name=find_model(session, model).name)
        return page(session, rows.order_by(AliasRow.alias), paging, Alias.model_validate)


@router.put("/{alias}", responses=problems(409))
def set_alias(model: str, alias: str, promotion: Promotion, caller: CurrentCaller) -> Alias:
    """Point the alias at a version. One that cannot be loaded is refused."""
    with caller.database.read() as session:
        name = find_model(session, model).name
    loaded = caller.model(f"{name}:{promotion.version}")
    with caller.database.write() as session:
        moved = point_alias(session, loaded.id, alias, caller.name)
    return _announced(caller, moved)


@router.post("/{alias}/rollback", responses=problems(409))
def roll_back_alias(
    model: str,
    alias: str,
    caller: CurrentCaller,
    idempotency: Idempotency,
    rollback: Annotated[Rollback, Query()],
) -> Alias:
    """Point the alias at the last version that it meant before, and that still exists."""
    prepare = partial(_rollback, caller, model, alias, rollback.leaving)
    return _announced(caller, idempotency.write(Alias, prepare, rollback))


def _rollback(
    caller: Caller, model: str, alias: str, leaving: int | None
) -> Callable[[Session], Alias]:
    with caller.database.read() as session:
        row = find_alias(session, model, alias)
        version = rollback_target(session, row, leaving)
    loaded = caller.model(f"{row.name}:{version}")
    return lambda session: roll_back(session, loaded.id, alias, row.version, caller.name)


@router.delete("/{alias}", status_code=204)
def delete_alias(model: str, alias: str, caller: CurrentCaller) -> None:
    """Remove the alias. Its version is kept."""
    with caller.database.write() as session:
        remove_alias(session, model, alias, caller.name)
    caller.services.models.refresh()


def _announced(caller: Caller, moved: Alias) -> Alias:
    caller.services.models.refresh()
    return moved
