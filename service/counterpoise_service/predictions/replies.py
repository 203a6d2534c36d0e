from typing import Any

import orjson
from starlette.responses import Response


def to_json(content: Any) -> bytes:
    """Contiguous arrays of numbers are written without a Python object for each."""
    return orjson.dumps(content, default=_listed, option=orjson.OPT_SERIALIZE_NUMPY)


class JsonReply(Response):
    """Starlette's own takes longer over the headers than this does over a row's answer."""

    status_code, background = 200, None

    def __init__(self, content: Any) -> None:
        self.body = to_json(content)
        length = b"%d" % len(self.body)
        self.raw_headers = [(b"content-length", length), (b"content-type", b"application/json")]


def _listed(array: Any) -> Any:
    return array.tolist()
