"""JSON bodies. A long one is parsed in pieces, since a parser keeps other threads waiting."""

import math
import re
import uuid
from contextlib import suppress
from typing import Any

import orjson
from pydantic_core import from_json

from counterpoise.errors import InputError, LimitError
from counterpoise_service.predictions.courtesy import give_way

PIECE_BYTES, LONG_BYTES = 32 << 10, 512 << 10
_LIST_OF_ROWS = re.compile(rb"\[\s*(?=([\[{]))")
_BETWEEN_ROWS = {b"{": re.compile(rb"\}\s*,(?=\s*\{)"), b"[": re.compile(rb"\]\s*,(?=\s*\[)")}
_MARK = uuid.uuid4().hex


def check_rows(n_rows: int, limit: float) -> None:
    if n_rows > limit:
        raise LimitError(
            f"The request has more than {limit:,} rows. Send fewer at a time, use /v1/batches, or "
            "raise COUNTERPOISE_MAX_REQUEST_ROWS on the server."
        )


def parse_json(body: bytes, max_rows: float = math.inf) -> Any:
    """`NaN` and `Infinity` are taken too, as Python's clients send them."""
    if len(body) > LONG_BYTES:
        try:
            return _in_pieces(body, max_rows)
        except LimitError:
            raise
        except ValueError:
            pass
    try:
        return _parsed(body)
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None


def _parsed(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:
        return from_json(text)


def _in_pieces(body: bytes, max_rows: float) -> Any:
    """Take rows off the first list of them. A cut inside a row leaves a piece that cannot parse."""
    if not (opening := _LIST_OF_ROWS.search(body, 0, 4 * LONG_BYTES)):
        raise ValueError
    rows, at, view = [], opening.end(), memoryview(body)
    with suppress(ValueError):
        while cut := _BETWEEN_ROWS[opening[1]].search(body, at + PIECE_BYTES):
            rows += _parsed(b"".join([b"[", view[at : cut.end() - 1], b"]"]))
            at = cut.end()
            give_way()
            if len(rows) > max_rows:
                break
    check_rows(len(rows), max_rows)
    rest = _parsed(b"".join([view[: opening.end()], f'"{_MARK}",'.encode(), view[at:]]))
    parts = [rest]
    while parts:
        if isinstance(part := parts.pop(), dict):
            parts += part.values()
        elif isinstance(part, list) and part[:1] == [_MARK]:
            part[:1] = rows
            return rest
    raise ValueError
