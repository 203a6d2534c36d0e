"""The middleware that names the caller of each request, or refuses it."""

import ipaddress
import re
from collections.abc import Mapping
from functools import lru_cache
from time import monotonic

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from counterpoise_service.access.schemas import Key
from counterpoise_service.access.scopes import RANKS, SAFE_METHODS, scope_needed
from counterpoise_service.api.caller import Caller
from counterpoise_service.api.problems import answer_error
from counterpoise_service.api.services import Services
from counterpoise_service.errors import ForbiddenError, TooManyError, UnauthorizedError
from counterpoise_service.schemas import DEFAULT_PROJECT

# No project has this name, so a public route finds no rows.
NO_PROJECT = ""
NO_KEY_YET = (
    "Callers need an API key on this address, or through a proxy, and none has been made yet. "
    "Where the server runs, and with its --data-dir or --database-url if it has one, run "
    "`counterpoise keys create NAME`; under Docker Compose, "
    "`docker compose exec service counterpoise keys create NAME`. The key works at once."
)
# The standard headers by which a proxy tells of itself, and the customary ones.
FORWARDING = frozenset(
    b"forwarded via x-forwarded-for x-forwarded-host x-forwarded-proto x-forwarded-port "
    b"x-forwarded-server x-real-ip true-client-ip cf-connecting-ip".split()
)


class RateLimit:
    """A token bucket for each caller, which holds one second's worth of requests."""

    def __init__(self, per_second: int) -> None:
        self.per_second = per_second
        self._full_at: dict[str, float] = {}

    def allows(self, caller: str) -> bool:
        now = monotonic()
        debt = max(self._full_at.get(caller, now) - now, 0) + 1 / self.per_second
        if debt > 1:
            return False
        self._full_at[caller] = now + debt
        return True


class AuthMiddleware:
    """`owner` is the caller of every request, where the socket itself is private."""

    def __init__(self, app: ASGIApp, services: Services, owner: Caller | None) -> None:
        self.app, self.services, self.owner = app, services, owner
        self.is_loopback = is_loopback(services.settings.host)
        self.rate = RateLimit(services.settings.max_requests_per_second)
        self.local = Caller(DEFAULT_PROJECT, services, "write", is_keyless=True)
        self.stranger = Caller(NO_PROJECT, services, "predict")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        try:
            caller = scope["caller"] = self.owner or await self._admit(scope)
        except Exception as error:
            refusal = await answer_error(Request(scope), error)
            return await refusal(scope, receive, send)

        async def receive_while_admitted() -> Message:
            message = await receive()
            try:
                if message["type"] == "http.request":
                    caller.check_access()
            except UnauthorizedError as error:
                # FastAPI turns any other error from reading a body into a bare 400.
                raise HTTPException(401, str(error)) from None
            return message

        return await self.app(scope, receive_while_admitted, send)

    async def _admit(self, scope: Scope) -> Caller:
        headers, method = dict(scope["headers"]), scope["method"]
        needed = scope_needed(method, scope["path"])
        is_open = (
            self.is_loopback and not self.services.keys.is_in_use and not is_forwarded(headers)
        )
        if is_open and b"authorization" in headers and needed:
            # The first key may be a moment old, and its holder must not land in another project.
            is_open = not headers[b"authorization"].lower().startswith(b"bearer cp_")
        if is_open:
            check_local(headers, method not in SAFE_METHODS)
        if needed is None:
            return self.stranger
        if is_open:
            caller = self.local
        else:
            key = await self._key(headers.get(b"authorization", b""), is_forwarded(headers))
            caller = Caller(key.project, self.services, key.scope, key)
        if RANKS[caller.scope] < RANKS[needed]:
            raise ForbiddenError(
                f"This needs a key with the scope {needed!r}. "
                f"Make one with `counterpoise keys create NAME --scope {needed}`."
            )
        if not self.rate.allows(caller.key.id if caller.key else ""):
            raise TooManyError(
                f"The limit is {self.rate.per_second:,} requests a second. Send several rows in "
                "one, or raise COUNTERPOISE_MAX_REQUESTS_PER_SECOND on the server."
            )
        return caller

    async def _key(self, authorization: bytes, is_proxied: bool) -> Key:
        scheme, _, secret = authorization.partition(b" ")
        keys, secret = self.services.keys, secret.strip()
        if is_bearer := scheme.lower() == b"bearer":
            if key := keys.find(secret):
                return key
            await run_in_threadpool(keys.refresh)
            if key := keys.find(secret):
                return key
        if not keys.is_in_use and (is_proxied or not self.is_loopback):
            raise UnauthorizedError(NO_KEY_YET)
        if is_bearer:
            raise UnauthorizedError("The API key is unknown, or has been revoked.")
        raise UnauthorizedError(
            "Send an API key, as the header `Authorization: Bearer KEY`. "
            "`counterpoise keys create NAME` makes one."
        )


def is_forwarded(headers: Mapping[bytes, bytes]) -> bool:
    """A proxy on this machine connects from loopback, for whoever reaches it."""
    return not FORWARDING.isdisjoint(headers)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_local(headers: Mapping[bytes, bytes], is_write: bool) -> None:
    """Keep other machines and sites away from a server that asks for no key."""
    host = headers.get(b"host", b"localhost")
    # Another site can point its own name at 127.0.0.1, and the browser then sends that name.
    if not _names_this_machine(host):
        raise ForbiddenError(
            "Without API keys, the server answers only to localhost and 127.0.0.1. To serve "
            "another Host, run `counterpoise keys create NAME`."
        )
    if is_write and _is_cross_site(headers, host):
        raise ForbiddenError("Without API keys, pages of other sites may not write to the server.")


@lru_cache(maxsize=64)
def _names_this_machine(host: bytes) -> bool:
    return is_loopback(re.sub(r":[0-9]+$", "", host.decode("latin-1")).strip("[]"))


def _is_cross_site(headers: Mapping[bytes, bytes], host: bytes) -> bool:
    if headers.get(b"sec-fetch-site", b"none") not in (b"same-origin", b"none"):
        return True
    return b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host
