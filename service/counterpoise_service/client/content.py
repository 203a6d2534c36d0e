"""Rows as the body of a request."""

import io
import os
from pathlib import Path
from typing import Any, TypeAlias

from counterpoise.tables import as_frame

# A path, a pandas or Polars frame, a dict of columns or a list of dicts.
Data: TypeAlias = Any


def as_file(data: Data) -> bytes | Path:
    if isinstance(data, bytes):
        return data
    if isinstance(data, str | os.PathLike):
        path = Path(data)
        # A pipe has no length, and cannot be read again for a retry.
        return path if path.is_file() else path.read_bytes()
    content = io.BytesIO()
    as_frame(data).write_parquet(content, compression="lz4")
    return content.getvalue()


def as_body(data: Data) -> dict[str, Any]:
    """For a route that takes JSON rows or a file."""
    return {"json": {"rows": data}} if isinstance(data, list) else {"content": as_file(data)}
