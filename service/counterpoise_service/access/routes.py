from fastapi import APIRouter, Response

from counterpoise_service.access.keyring import digest_of, new_secret
from counterpoise_service.access.orm import KeyRow
from counterpoise_service.access.schemas import Identity, Key, KeyRequest, NewKey
from counterpoise_service.api.caller import Caller, CurrentCaller
from counterpoise_service.api.paging import PageQuery, page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import newest_first, utc_now
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1", tags=["keys"], responses=problems(401, 403))


@router.get("/me")
async def read_identity(caller: CurrentCaller) -> Identity:
    """The project that this request sees, and what it may do there."""
    return Identity(project=caller.project, scope=caller.scope, name=caller.name)


@router.post("/keys", status_code=201)
def create_key(request: KeyRequest, caller: CurrentCaller, response: Response) -> NewKey:
    """Make a key for the caller's project. Only its hash is stored."""
    secret = new_secret()
    with caller.database.write() as session:
        session.add(row := KeyRow(**dict(request), digest=digest_of(secret.encode())))
    response.headers.update({"Location": f"/v1/keys/{row.id}", "Cache-Control": "no-store"})
    return NewKey(**dict(Key.model_validate(row)), secret=secret)


@router.get("/keys")
def list_keys(caller: CurrentCaller, paging: PageQuery) -> Page[Key]:
    """The project's keys, newest first, revoked ones too."""
    with _managed_by(caller).read() as session:
        return page(session, newest_first(KeyRow), paging, Key.model_validate)


@router.get("/keys/{id}", responses=problems(404))
def read_key(id: str, caller: CurrentCaller) -> Key:
    """A key's name and scope."""
    with _managed_by(caller).read() as session:
        return Key.model_validate(KeyRow.find(session, id))


@router.delete("/keys/{id}", status_code=204, responses=problems(404))
def revoke_key(id: str, caller: CurrentCaller) -> None:
    """Every server process refuses the key within a second."""
    with _managed_by(caller).write() as session:
        row = KeyRow.find(session, id)
        row.revoked_at = row.revoked_at or utc_now()
    caller.services.keys.refresh()


def _managed_by(caller: Caller) -> Database:
    """An admin without a key is a command on the store itself, and manages every project's."""
    return caller.database if caller.key else caller.services.database
