"""JSON bodies. A long one is never parsed whole, since a parser keeps other threads waiting."""

import math
import re
import uuid
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import orjson
from pydantic_core import from_json

from counterpoise.errors import InputError, LimitError
from counterpoise.tables import Column
from counterpoise_service.predictions.gil_yielding import give_way

PIECE_BYTES, LONG_BYTES = 32 << 10, 256 << 10
_LIST_OF_ROWS = re.compile(rb"\[\s*(?=([\[{]))")
_BETWEEN_ROWS = {b"{": re.compile(rb"\}\s*,(?=\s*\{)"), b"[": re.compile(rb"\]\s*,(?=\s*\[)")}
# Stands in the text for what was cut out of it.
MARK = uuid.uuid4().hex


def check_rows(n_rows: int, limit: float) -> None:
    if n_rows > limit:
        raise LimitError(
            f"The request has more than {limit:,} rows. Send fewer at a time, use /v1/batches, or "
            "raise COUNTERPOISE_MAX_REQUEST_ROWS on the server."
        )


def parse_json(body: bytes, max_rows: float = math.inf, columns: Sequence[Column] = ()) -> Any:
    """`NaN` and `Infinity` are taken too, as Python's clients send them.

    Given the only `columns` that are needed, a long list of rows may come as a frame of those.
    """
    if len(body) > LONG_BYTES and (opening := _LIST_OF_ROWS.search(body, 0, 8 * LONG_BYTES)):
        if columns and (found := _with_frame(body, opening.end(), max_rows, columns)) is not None:
            return found
        if (found := _in_pieces(body, opening, max_rows)) is not None:
            return found
    try:
        return _parsed(body)
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None


def _parsed(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:
        return from_json(text)


def _with_frame(body: bytes, start: int, max_rows: float, columns: Sequence[Column]) -> Any:
    from counterpoise_service.predictions.json_to_csv import objects_as_frame

    if not (read := objects_as_frame(body, start, columns, max_rows)):
        return None
    frame, end = read
    check_rows(len(frame), max_rows)
    rest, stand_in = _rest(body, start, f'{{"{MARK}":0', end), [{MARK: 0}]
    if isinstance(rest, dict) and stand_in in rest.values():
        return {name: frame if value == stand_in else value for name, value in rest.items()}
    return frame if rest == stand_in else None


def _in_pieces(body: bytes, opening: re.Match[bytes], max_rows: float) -> Any:
    """Take rows off the first list of them. A cut inside a row leaves a piece that cannot parse."""
    rows, at, view = [], opening.end(), memoryview(body)
    with suppress(ValueError):
        while cut := _BETWEEN_ROWS[opening[1]].search(body, at + PIECE_BYTES):
            rows += _parsed(b"".join([b"[", view[at : cut.end() - 1], b"]"]))
            at = cut.end()
            give_way()
            if len(rows) > max_rows:
                break
    check_rows(len(rows), max_rows)
    parts = [rest := _rest(body, opening.end(), f'"{MARK}",', at)]
    while parts:
        if isinstance(part := parts.pop(), dict):
            parts += part.values()
        elif isinstance(part, list) and part[:1] == [MARK]:
            part[:1] = rows
            return rest
    return None


def _rest(body: bytes, start: int, stand_in: str, end: int) -> Any:
    """The body with `stand_in` from `start` to `end`, or None if that is no JSON."""
    with suppress(ValueError):
        return _parsed(b"".join([body[:start], stand_in.encode(), memoryview(body)[end:]]))
    return None
