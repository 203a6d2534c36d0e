"""Many JSON objects of one layout, rewritten as CSV for Polars to read.

A JSON parser makes an object of every name and value, and keeps other threads waiting meanwhile.
This does neither. It gives None for whatever is irregular, which is then left to the parser.
"""

import re
from collections.abc import Sequence

import numpy as np
import orjson
import polars as pl
from numpy.typing import NDArray

from counterpoise.compiling import helper, kernel
from counterpoise.tables import Column, match_names
from counterpoise.types import Indices

Bytes = NDArray[np.uint8]

# Reading CSV costs as much for each column as parsing about this many of its cells.
LEAST_ROWS = 200
BLOCK_BYTES = 8 << 20
_SPACE = rb"[ \t\r\n]*+"
_BEFORE_VALUE = re.compile(rb'([{,])%b("(?:[^"\\]|\\.)*+")%b:%b' % (_SPACE, _SPACE, _SPACE))
_BETWEEN_ROWS = re.compile(rb"\}%b,%b" % (_SPACE, _SPACE))

_UNUSED, _NUMBER, _TEXT = range(3)
_DTYPES = {_NUMBER: pl.Float64(), _TEXT: pl.String()}
_QUOTE, _BACKSLASH, _COMMA, _NEWLINE, _BLANK = b'"\\,\n '
_PLUS, _MINUS, _POINT, _ZERO, _NINE, _SMALL_E, _LARGE_E, _SMALL_N, _LARGE_N = b"+-.09eEnN"
_WORDS = tuple(np.frombuffer(word, np.uint8) for word in (b"null", b"NaN", b"true", b"false"))


def objects_as_frame(
    body: bytes, start: int, columns: Sequence[Column], max_rows: float
) -> tuple[pl.DataFrame, int] | None:
    """These `columns` of the objects from `start` on, and where the last one's last value ends.

    The objects must be flat and laid out like the first. Reading stops soon after `max_rows`.
    """
    if not (layout := _layout(body, start)):
        return None
    names, at, joints = layout
    found = match_names([column.name for column in columns], names)
    if len(found) < len(columns) or len(set(names)) < len(names):
        return None
    used = {found[column.name]: column for column in columns}
    roles = {
        name: _NUMBER if c.holds in ("number", "integer") else _TEXT for name, c in used.items()
    }
    schema = {used[name].name: _DTYPES[roles[name]] for name in names if name in used}
    plan = (
        np.frombuffer(b"".join(joints), np.uint8),
        np.cumsum([0, *map(len, joints)]),
        np.array([roles.get(name, _UNUSED) for name in names]),
    )
    text, out = np.frombuffer(body, np.uint8, body.rfind(b"]") + 1), np.empty(len(body), np.uint8)
    frames, has_more = list[pl.DataFrame](), True
    while has_more and sum(map(len, frames)) <= max_rows:
        at, has_more, n_rows, n_bytes = _copy_rows(text, at, at + BLOCK_BYTES, *plan, out)
        try:
            frames.append(pl.read_csv(out[:n_bytes].tobytes(), has_header=False, schema=schema))
        except pl.exceptions.PolarsError:
            return None
        if not 0 < n_rows == len(frames[-1]):
            return None
    return pl.concat(frames), at


def _layout(body: bytes, start: int) -> tuple[list[str], int, list[bytes]] | None:
    """The first object's names, its first value's place, and what joins each value to the next."""
    between = _BETWEEN_ROWS.search(body, start, start + (body.rfind(b"]") - start) // LEAST_ROWS)
    keys = list(_BEFORE_VALUE.finditer(body, start, between.start())) if between else []
    if not between or [key.start() for key in keys if key[1] == b"{"] != [start]:
        return None
    try:
        names = orjson.loads(b"[%b]" % b",".join([key[2] for key in keys]))
    except ValueError:
        return None
    last_end = start + len(body[start : between.start()].rstrip(b" \t\r\n"))
    joints = [*(key[0] for key in keys[1:]), body[last_end : between.end()] + keys[0][0]]
    return names, keys[0].end(), joints


@kernel
def _copy_rows(
    text: Bytes, at: int, stop: int, joints: Bytes, starts: Indices, roles: Indices, out: Bytes
) -> tuple[int, bool, int, int]:
    """Where it stopped, whether rows follow, and the rows and bytes written: none on a misfit.

    `text` ends with a bracket, which stops every scan.
    """
    n_rows, n_bytes, has_more = 0, 0, True
    while has_more and at < stop:
        for column in range(len(roles)):
            end, first = _end_of_value(text, at), text[at]
            if end < 0 or not has_more or not _suits(text, at, end, roles[column]):
                return at, False, 0, 0
            if roles[column] != _UNUSED:
                if first != _SMALL_N and first != _LARGE_N:
                    for place in range(at, end):
                        out[np.uintp(n_bytes)] = text[np.uintp(place)]
                        n_bytes += 1
                out[n_bytes] = _COMMA
                n_bytes += 1
            joint = joints[starts[column] : starts[column + 1]]
            has_more = _follows(text, end, joint)
            at = end + len(joint) if has_more else end
        out[n_bytes - 1] = _NEWLINE
        n_rows += 1
    return at, has_more, n_rows, n_bytes


@helper
def _suits(text: Bytes, at: int, end: int, role: int) -> bool:
    """Whether the value means in CSV what it does in JSON. As a label, 1e2 is not 100."""
    if text[at] == _QUOTE:
        return role != _NUMBER
    if role != _TEXT or text[at] > _NINE:
        return True
    is_negative = text[at] == _MINUS and text[at + 1] != _ZERO
    return end == _end_of_digits(text, at + is_negative)


@helper
def _end_of_value(text: Bytes, at: int) -> int:
    """Of a number, a word, or a string without escapes, which CSV writes alike; or else -1."""
    if text[at] == _QUOTE:
        for place in range(at + 1, len(text)):
            if text[place] == _QUOTE:
                return place + 1
            if text[place] == _BACKSLASH or text[place] < _BLANK:
                break
        return -1
    if text[at] > _NINE:
        for word in _WORDS:
            if _follows(text, at, word):
                return at + len(word)
        return -1
    first_digit = at + (text[at] == _MINUS)
    at = _end_of_digits(text, first_digit)
    if at > first_digit + 1 and text[first_digit] == _ZERO:
        return -1
    if at > 0 and text[at] == _POINT:
        at = _end_of_digits(text, at + 1)
    if at > 0 and (text[at] == _SMALL_E or text[at] == _LARGE_E):
        at = _end_of_digits(text, at + 1 + (text[at + 1] == _PLUS or text[at + 1] == _MINUS))
    return at


@helper
def _end_of_digits(text: Bytes, start: int) -> int:
    at = start
    while _ZERO <= text[np.uintp(at)] <= _NINE:
        at += 1
    return at if at > start else -1


@helper
def _follows(text: Bytes, at: int, expected: Bytes) -> bool:
    if at + len(expected) >= len(text):
        return False
    place = 0
    while place < len(expected) and text[np.uintp(at + place)] == expected[np.uintp(place)]:
        place += 1
    return place == len(expected)
