"""Rows and options as the body of a request."""

import io
import json
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import orjson
from pydantic_core import to_jsonable_python

from counterpoise.tables import as_frame
from counterpoise.tables.frames import named_index
from counterpoise.tables.locations import Location, is_location

# A `Location`, a pandas or Polars frame, a dict of columns or a list of dicts.
Data: TypeAlias = Any


def as_file(data: Data) -> bytes | Location:
    if isinstance(data, bytes) or is_location(data):
        return data
    content = io.BytesIO()
    # The service knows an index by the note that pandas leaves in its own files.
    note = {"pandas": json.dumps({"index_columns": list(named_index(data))})}
    as_frame(data).write_parquet(content, compression="lz4", metadata=note)
    return content.getvalue()


def as_body(data: Data) -> dict[str, Any]:
    """For a route that takes JSON rows or a file."""
    return {"json": {"rows": data}} if isinstance(data, list) else {"content": as_file(data)}


def as_json(content: Any) -> bytes:
    """With the scalars of NumPy and pandas, which rows taken from a frame hold."""
    try:
        return orjson.dumps(content, default=_plain, option=orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError:
        # It is the faster, but knows no integer beyond 64 bits.
        return json.dumps(content, default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, datetime | np.datetime64):
        return str(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return to_jsonable_python(value, fallback=str)
