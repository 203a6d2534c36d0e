"""What keeps other machines and sites away from a server that asks for no key."""

import ipaddress
import re
from collections.abc import Mapping
from functools import lru_cache

from counterpoise_service.errors import ForbiddenError

# The standard headers by which a proxy tells of itself, and the customary ones.
FORWARDING = frozenset(
    b"forwarded via x-forwarded-for x-forwarded-host x-forwarded-proto x-forwarded-port "
    b"x-forwarded-server x-real-ip true-client-ip cf-connecting-ip".split()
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
