"""JSON replies. A long one is written and sent in pieces, so that no step holds up the others."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
import pydantic_core
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from counterpoise_service.predictions.gil_yielding import yield_gil

CELLS_AT_ONCE, ITEMS_AT_ONCE = 16_384, 1024
BYTES_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class LongList:
    """A list in a long reply, as consecutive parts of it that are made when they are needed."""

    parts: Iterable[Any]


def to_json(content: Any) -> bytes:
    """Contiguous arrays of numbers are written without a Python object for each."""
    try:
        return orjson.dumps(content, default=_listed, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:
        # A label may be an integer of more than 64 bits.
        return pydantic_core.to_json(content, fallback=_listed, inf_nan_mode="null")


def json_pieces(content: Any) -> Iterator[bytes]:
    """`to_json`, in pieces that each take about a millisecond."""
    step = CELLS_AT_ONCE if isinstance(content, np.ndarray) else ITEMS_AT_ONCE
    if isinstance(content, np.ndarray | list) and len(content) > step:
        whole = content
        content = LongList(whole[at : at + step] for at in range(0, len(whole), step))
    if isinstance(content, LongList):
        yield b"["
        for at, part in enumerate(content.parts):
            yield b"," * bool(at) + to_json(part)[1:-1]
            yield_gil()
        yield b"]"
    elif isinstance(content, dict):
        yield b"{"
        for at, (name, value) in enumerate(content.items()):
            yield b"," * bool(at) + to_json(name) + b":"
            yield from json_pieces(value)
        yield b"}"
    elif isinstance(content, list) and content and isinstance(content[0], dict):
        for at, item in enumerate(content):
            yield b"," if at else b"["
            yield from json_pieces(item)
        yield b"]"
    else:
        yield to_json(content)


def json_reply(content: Any, is_long: bool) -> Response:
    return LongReply(json_pieces(content)) if is_long else JsonReply(content)


class JsonReply(Response):
    """Starlette's own takes longer over the headers than this does over a row's answer."""

    status_code, background = 200, None

    def __init__(self, content: Any) -> None:
        self.body = to_json(content)
        length = b"%d" % len(self.body)
        self.raw_headers = [(b"content-length", length), (b"content-type", b"application/json")]


class LongReply(Response):
    """Never joins all its pieces, and is complete before any is sent, so it cannot fail halfway."""

    def __init__(
        self,
        pieces: Iterable[bytes],
        media_type: str = "application/json",
        headers: Mapping[str, str] | None = None,
    ) -> None:
        self._chunks = [bytearray()]
        for piece in pieces:
            for at in range(0, len(piece), BYTES_AT_ONCE):
                if len(self._chunks[-1]) >= BYTES_AT_ONCE:
                    self._chunks.append(bytearray())
                self._chunks[-1] += piece[at : at + BYTES_AT_ONCE]
        length = {"Content-Length": str(sum(map(len, self._chunks)))}
        super().__init__(None, 200, {**(headers or {}), **length}, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        while self._chunks:
            body, has_more = bytes(self._chunks.pop(0)), bool(self._chunks)
            await send({"type": "http.response.body", "body": body, "more_body": has_more})
            # A client that keeps up would otherwise keep the event loop to itself.
            await asyncio.sleep(0)


def _listed(array: Any) -> Any:
    return array.tolist()
