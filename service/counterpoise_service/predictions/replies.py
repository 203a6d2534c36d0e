"""JSON replies. A long one is written in pieces, since a writer keeps other threads waiting."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
import pydantic_core
from starlette.responses import Response

from counterpoise_service.predictions.gil_yielding import give_way

CELLS_AT_ONCE = 16_384


def to_json(content: Any) -> bytes:
    """Contiguous arrays of numbers are written without a Python object for each."""
    try:
        return orjson.dumps(content, default=_listed, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:
        # A label may be an integer of more than 64 bits.
        return pydantic_core.to_json(content, fallback=_listed, inf_nan_mode="null")


def in_pieces(content: Any) -> Any:
    """The content of a long reply, with each of its flat arrays written already."""
    if isinstance(content, dict):
        return {name: in_pieces(value) for name, value in content.items()}
    if not isinstance(content, np.ndarray):
        return content
    return joined(content[at : at + CELLS_AT_ONCE] for at in range(0, len(content), CELLS_AT_ONCE))


def joined(lists: Iterable[Any]) -> orjson.Fragment:
    """Several lists, none of them empty, as one list in a reply."""
    pieces: list[bytes | memoryview] = []
    for items in lists:
        pieces += [b",", memoryview(to_json(items))[1:-1]]
        give_way()
    return orjson.Fragment(b"".join([b"[", *pieces[1:], b"]"]))


class JsonReply(Response):
    """Starlette's own takes longer over the headers than this does over a row's answer."""

    status_code, background = 200, None

    def __init__(self, content: Any) -> None:
        self.body = to_json(content)
        length = b"%d" % len(self.body)
        self.raw_headers = [(b"content-length", length), (b"content-type", b"application/json")]


def _listed(array: Any) -> Any:
    return array.tolist()
