"""JSON bodies. A long one is never parsed whole, since a parser keeps other threads waiting."""

import math
import re
import uuid
from collections.abc import Sequence
from typing import Any

import orjson
from pydantic_core import from_json

from counterpoise.errors import InputError, LimitError
from counterpoise.tables import Column

LONG_BYTES = 256 << 10
_LIST_OF_ROWS = re.compile(rb"\[\s*(?=\{)")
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
    is_long = len(body) > LONG_BYTES
    opening = _LIST_OF_ROWS.search(body, 0, 8 * LONG_BYTES) if is_long and columns else None
    if opening and (found := _with_frame(body, opening.end(), max_rows, columns)) is not None:
        return found
    try:
        return _of_any_length(body, max_rows)
    except LimitError:
        raise
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None


def _of_any_length(text: bytes, max_rows: float) -> Any:
    if len(text) <= LONG_BYTES:
        return _parsed(text)
    from counterpoise_service.predictions.long_json import LongJson

    return LongJson(text, _parsed, max_rows).value()


def _parsed(text: bytes) -> Any:
    try:
        return orjson.loads(text)
    except ValueError:
        return from_json(text)


def _with_frame(body: bytes, start: int, max_rows: float, columns: Sequence[Column]) -> Any:
    from counterpoise_service.predictions.json_rows import objects_as_frame

    if not (read := objects_as_frame(body, start, columns, max_rows)):
        return None
    frame, end = read
    check_rows(len(frame), max_rows)
    stand_in, marked = [{MARK: 0}], f'{{"{MARK}":0'.encode()
    try:
        rest = _of_any_length(b"".join([body[:start], marked, memoryview(body)[end:]]), max_rows)
    except ValueError:
        # The general parser says what is wrong.
        return None
    if isinstance(rest, dict) and stand_in in rest.values():
        return {name: frame if value == stand_in else value for name, value in rest.items()}
    return frame if rest == stand_in else None
