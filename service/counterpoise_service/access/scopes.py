"""The scope that a request needs, from its method and path. No new route is open by mistake."""

import re
from typing import get_args

from counterpoise_service.access.schemas import KeyScope

RANKS: dict[str, int] = {scope: rank for rank, scope in enumerate(get_args(KeyScope))}
SAFE_METHODS = ("GET", "HEAD")

# Probes, and pages that hold no data.
PUBLIC = re.compile(
    r"/(?:|docs|openapi\.json|favicon\.ico|static/.*|health|ready|v2/health/(?:live|ready))"
)
SCORING = re.compile(
    r"/v1/models/[^/]+/(?:predict|invocations|explain|ping|health|version)|/v2(?:/.*)?|/v1/me"
)
READING_POST = re.compile(r"/v1/models/[^/]+/(?:drift|decision/preview)|/v1/charts/[^/]+")


def scope_needed(method: str, path: str) -> KeyScope | None:
    if SCORING.fullmatch(path) and method == "POST":
        return "predict"
    if path.startswith("/v1/keys"):
        return "admin"
    if method not in SAFE_METHODS:
        return "read" if READING_POST.fullmatch(path) else "write"
    if PUBLIC.fullmatch(path):
        return None
    return "predict" if SCORING.fullmatch(path) else "read"
