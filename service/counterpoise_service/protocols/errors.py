"""Each protocol's own error body, which its clients insist on."""

import re
from http import HTTPStatus

MLFLOW_PATH = re.compile(r"/v1/models/[^/]+/(?:invocations|ping|health|version)")
MLFLOW_CODES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "RESOURCE_DOES_NOT_EXIST",
    429: "REQUEST_LIMIT_EXCEEDED",
    503: "TEMPORARILY_UNAVAILABLE",
}


def foreign_error(path: str, status: int, detail: str) -> tuple[int, dict[str, str]] | None:
    """The status and body, if `path` belongs to one of the protocols."""
    status = HTTPStatus.BAD_REQUEST if status == HTTPStatus.UNPROCESSABLE_ENTITY else status
    if f"{path}/".startswith("/v2/"):
        return status, {"error": detail}
    if MLFLOW_PATH.fullmatch(path):
        code = MLFLOW_CODES.get(status, "BAD_REQUEST" if status < 500 else "INTERNAL_ERROR")
        return status, {"error_code": code, "message": detail}
    return None
