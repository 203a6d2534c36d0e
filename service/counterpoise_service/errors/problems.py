"""Any exception as an RFC 9457 problem, for a reply or for a failed job."""

import errno
import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from sqlalchemy import exc as sql
from sqlalchemy.orm.exc import StaleDataError

from counterpoise.errors import (
    ClassTooSmallError,
    CounterpoiseError,
    DamagedModelError,
    InputError,
    LimitError,
    TableError,
)
from counterpoise_service.errors import (
    ConflictError,
    DatabaseUnavailableError,
    ForbiddenError,
    NotFoundError,
    TooManyError,
    UnauthorizedError,
)
from counterpoise_service.schemas import FieldError, Problem

log = logging.getLogger(__name__)

Shape = TypeVar("Shape", bound=BaseModel)

PROBLEMS: dict[type[Exception], tuple[int, str, str]] = {
    UnauthorizedError: (401, "unauthorized", "A valid API key is needed"),
    ForbiddenError: (403, "forbidden", "The request is not allowed"),
    TooManyError: (429, "too-many", "Too many requests"),
    DatabaseUnavailableError: (503, "database-unavailable", "The database is unavailable"),
    NotFoundError: (404, "not-found", "Not found"),
    ConflictError: (409, "conflict", "The request conflicts with the resource's state"),
    DamagedModelError: (409, "damaged-model", "The stored model cannot be read"),
    TableError: (422, "unreadable-table", "The rows cannot be read"),
    ClassTooSmallError: (422, "class-too-small", "A class has too few rows"),
    LimitError: (422, "past-limit", "The input is past a limit"),
    InputError: (422, "invalid-input", "The request cannot be used as given"),
    CounterpoiseError: (400, "bad-request", "The request cannot be served"),
}
MAX_FAULTS_SHOWN = 5
POSTGRESQL_DISK_FULL = "53100"
# Pydantic puts the name of each member of a union into the place of its error.
UNION_MEMBER = re.compile(r"(constrained-)?(bool|int|float|str)|.*\[.*\]")


class InvalidFieldsError(InputError):
    def __init__(self, message: str, errors: Sequence[FieldError] = ()) -> None:
        super().__init__(message)
        self.errors = list(errors)


def problem(status: int, slug: str, title: str, detail: str) -> Problem:
    return Problem(type=f"/problems/{slug}", title=title, status=status, detail=_encodable(detail))


def _encodable(text: str) -> str:
    """A message may quote a lone surrogate from the request, which UTF-8 cannot hold."""
    return text.encode(errors="backslashreplace").decode()


def problem_of(error: Exception) -> Problem:
    """Only messages written for users reach them; the rest go to the log."""
    if isinstance(error, CounterpoiseError):
        kind = next(kind for kind in type(error).__mro__ if kind in PROBLEMS)
        found = problem(*PROBLEMS[kind], str(error))
        found.errors = error.errors if isinstance(error, InvalidFieldsError) else []
        return found
    log.error("Unexpected failure", exc_info=error)
    if _is_disk_full(error):
        detail = "The disk of the server or its database is full. Free some space, then try again."
        return problem(507, "disk-full", "The disk is full", detail)
    if isinstance(error, sql.IntegrityError | StaleDataError):
        detail = "Another request changed or deleted the same resource meanwhile. Try again."
        return problem(*PROBLEMS[ConflictError], detail)
    if isinstance(error, sql.OperationalError | sql.InterfaceError | sql.TimeoutError):
        detail = "The database is unreachable or busy. Try again shortly."
        return problem(*PROBLEMS[DatabaseUnavailableError], detail)
    if isinstance(error, MemoryError):
        detail = "The work needs more memory than the server has. Use fewer rows or columns."
        return problem(507, "out-of-memory", "Out of memory", detail)
    return problem(500, "internal", "Internal error", "The server's log has the cause.")


def _is_disk_full(error: Exception) -> bool:
    if isinstance(error, sql.DBAPIError):
        is_sqlite_full = getattr(error.orig, "sqlite_errorname", None) == "SQLITE_FULL"
        return is_sqlite_full or getattr(error.orig, "sqlstate", None) == POSTGRESQL_DISK_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def validated(kind: type[Shape], given: Mapping[str, Any]) -> Shape:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise input_error(error) from None


def input_error(faults: Iterable[Mapping[str, Any]] | ValidationError) -> InputError:
    """Pydantic's faults as one message that names each field."""
    by_field: dict[tuple[str, ...], Mapping[str, Any]] = {}
    for fault in faults.errors() if isinstance(faults, ValidationError) else faults:
        # Of a union's complaints, one about the value says more than one about its type.
        earlier = by_field.setdefault(path := _path(fault), fault)
        if earlier["type"].endswith("_type") and not fault["type"].endswith("_type"):
            by_field[path] = fault
        if len(by_field) == MAX_FAULTS_SHOWN:
            break
    message = " ".join(_describe(".".join(path), fault) for path, fault in by_field.items())
    return InvalidFieldsError(message, [_field_error(*each) for each in by_field.items()])


def _path(fault: Mapping[str, Any]) -> tuple[str, ...]:
    place = [_encodable(str(part)) for part in fault["loc"]]
    place = place[1:] if place[:1] in (["body"], ["query"], ["path"]) else place
    if fault["type"] == "extra_forbidden":
        return tuple(place)
    return (*place[:1], *(part for part in place[1:] if not UNION_MEMBER.fullmatch(part)))


def _field_error(path: tuple[str, ...], fault: Mapping[str, Any]) -> FieldError:
    bounds = fault.get("ctx", {})
    limit = next((bounds[name] for name in ("gt", "ge", "lt", "le") if name in bounds), None)
    message = _encodable(_message(fault))
    detail = f"{message[:1].upper()}{message[1:]}."
    return FieldError(path=list(path), code=fault["type"], limit=limit, detail=detail)


def _message(fault: Mapping[str, Any]) -> str:
    return fault["msg"].removeprefix("Value error, ").rstrip(".")


def _describe(field: str, fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"{field if field and not field.isdigit() else 'The body'} is not valid JSON: " + (
            f"{fault['ctx']['error']}."
        )
    if not field and isinstance(fault.get("input"), bytes):
        return "Send the body as JSON, with the header Content-Type: application/json."
    if fault["type"] == "extra_forbidden":
        return f"There is no field {field!r}; check its spelling."
    if fault["type"] == "union_tag_invalid":
        found = fault["ctx"]
        noun = found["discriminator"].strip("'")
        return f"There is no {noun} {found['tag']!r}. Choose among {found['expected_tags']}."
    message = _message(fault)
    return f"Field {field!r}: {message}." if field else f"The body: {message}."
