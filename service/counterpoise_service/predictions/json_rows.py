"""Many JSON objects of one layout as a frame: numbers are read in place, and text goes as CSV.

A JSON parser makes an object of every name and value, and keeps other threads waiting meanwhile.
This does neither. It gives None for whatever is irregular, which is then left to the parser.
"""

import re
from collections.abc import Sequence

import numpy as np
import orjson
import polars as pl

from counterpoise.compiling import helper, kernel
from counterpoise.tables import Column, match_names
from counterpoise.types import Floats, Indices
from counterpoise_service.predictions.json_numbers import (
    Bytes,
    follows,
    read_digits,
    read_number,
    settled,
)

# A frame costs as much for each column as parsing about this many of its cells.
LEAST_ROWS = 200
BLOCK_BYTES, BLOCK_NUMBERS = 8 << 20, 1 << 16
_SPACE = rb"[ \t\r\n]*+"
_BEFORE_VALUE = re.compile(rb'([{,])%b("(?:[^"\\]|\\.)*+")%b:%b' % (_SPACE, _SPACE, _SPACE))
_BETWEEN_ROWS = re.compile(rb"\}%b,%b" % (_SPACE, _SPACE))

# The role of a field. That of a number is its position among the numbers.
_UNUSED, _TEXT = -1, -2
_QUOTE, _BACKSLASH, _COMMA, _NEWLINE, _BLANK, _MINUS, _ZERO, _NINE, _SMALL_N, _LARGE_N = (
    b'"\\,\n -09nN'
)
_TRUE, _FALSE = (np.frombuffer(word, np.uint8) for word in (b"true", b"false"))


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
    numeric = [column.name for column in columns if column.holds in ("number", "integer")]
    roles = dict.fromkeys(found.values(), _TEXT) | {found[n]: at for at, n in enumerate(numeric)}
    own_names = {sent: own for own, sent in found.items()}
    schema = {own_names[name]: pl.String for name in names if roles.get(name) == _TEXT}
    plan = (
        np.frombuffer(b"".join(joints), np.uint8),
        np.cumsum([0, *map(len, joints)]),
        np.array([roles.get(name, _UNUSED) for name in names]),
    )
    text, csv = np.frombuffer(body, np.uint8, body.rfind(b"]") + 1), np.empty(len(body), np.uint8)
    blocks, frames, n_read, has_more = list[Floats](), list[pl.DataFrame](), 0, True
    while has_more and n_read <= max_rows:
        # An odd length spreads the columns over the processor's cache.
        block = np.empty((len(numeric), BLOCK_NUMBERS // (len(numeric) + 1) | 1))
        at, has_more, n_rows, n_bytes = _read_rows(text, at, at + BLOCK_BYTES, *plan, block, csv)
        if not n_rows:
            return None
        blocks.append(block[:, :n_rows])
        n_read += n_rows
        if schema:
            try:
                frames.append(pl.read_csv(csv[:n_bytes].tobytes(), has_header=False, schema=schema))
            except pl.exceptions.PolarsError:
                return None
            if len(frames[-1]) != n_rows:
                return None
    if not numeric:
        return pl.concat(frames), at
    frame = pl.from_numpy(settled(np.hstack(blocks), body).T, numeric, orient="row")
    return frame.hstack(pl.concat(frames)) if schema else frame, at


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
def _read_rows(
    text: Bytes,
    at: int,
    stop: int,
    joints: Bytes,
    starts: Indices,
    roles: Indices,
    numbers: Floats,
    csv: Bytes,
) -> tuple[int, bool, int, int]:
    """Where it stopped, whether rows follow, and the rows and bytes written: none on a misfit.

    `text` ends with a bracket, which stops every scan.
    """
    n_rows, n_bytes, has_more = 0, 0, True
    while has_more and at < stop and n_rows < numbers.shape[1]:
        for column in range(len(roles)):
            role, (end, value) = roles[column], read_number(text, at)
            if role >= 0:
                numbers[np.uintp(role), np.uintp(n_rows)] = value
            elif end < 0:
                end = _end_of_text(text, at)
            elif role == _TEXT and not _is_label(text, at, end):
                end = -1
            if end < 0 or not has_more:
                return at, False, 0, 0
            if role == _TEXT:
                if text[at] != _SMALL_N and text[at] != _LARGE_N:
                    for place in range(at, end):
                        csv[np.uintp(n_bytes)] = text[np.uintp(place)]
                        n_bytes += 1
                csv[n_bytes] = _COMMA
                n_bytes += 1
            joint = joints[starts[column] : starts[column + 1]]
            has_more = follows(text, end, joint)
            at = end + len(joint) if has_more else end
        if n_bytes:
            csv[n_bytes - 1] = _NEWLINE
        n_rows += 1
    return at, has_more, n_rows, n_bytes


@helper
def _is_label(text: Bytes, at: int, end: int) -> bool:
    """Whether a number or null means as text what it does in JSON. As a label, 1e2 is not 100."""
    is_negative = text[at] == _MINUS and text[at + 1] != _ZERO
    return text[at] > _NINE or end == read_digits(text, at + is_negative, 0)[0]


@helper
def _end_of_text(text: Bytes, at: int) -> int:
    """Of a boolean, or a string without escapes, which CSV writes alike; or else -1."""
    if text[at] == _QUOTE:
        for place in range(at + 1, len(text)):
            if text[place] == _QUOTE:
                return place + 1
            if text[place] == _BACKSLASH or text[place] < _BLANK:
                break
    if follows(text, at, _TRUE):
        return at + len(_TRUE)
    return at + len(_FALSE) if follows(text, at, _FALSE) else -1
