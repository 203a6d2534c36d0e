"""The Open Inference Protocol's tensors, as JSON or as raw bytes after the JSON."""

import io
import math
from array import array
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise_service.predictions.parsing import parse_json

DTYPES = {
    "BOOL": "?",
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}
MANY_CELLS = 256
DATATYPES = {"b": "BOOL", "i": "INT64", "f": "FP64"}


def read_tensor(tensor: Any, binary: io.BytesIO) -> tuple[str, list[int], Any]:
    """Its name, its shape and its cells in row-major order, as a list or a flat array."""
    try:
        name, shape, datatype = tensor["name"], tensor["shape"], tensor["datatype"]
        parameters = tensor.get("parameters") or {}
        n_bytes, size = parameters.get("binary_data_size"), math.prod(filter(_counts, shape))
        if type(name) is not str or len(shape) > 2:
            raise TypeError
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            "Each input needs a `name`, a `datatype` and a `shape` of one or two sizes."
        ) from None
    if datatype != "BYTES" and datatype not in [*DTYPES]:
        raise InputError(f"Input {name!r} has the unknown datatype {datatype!r}.")
    if n_bytes is None:
        cells = tensor.get("data")
        if type(cells) is not list:
            raise InputError(f"Input {name!r} has no `data`.")
        if cells and all(type(row) is list for row in cells):
            cells = list(chain.from_iterable(cells))
        if datatype.startswith("FP") and len(cells) > MANY_CELLS:
            # Whatever is no number is left for the model to name.
            with suppress(TypeError, OverflowError):
                cells = np.frombuffer(array("d", cells))
    else:
        cells = _unpacked(name, datatype, n_bytes, binary)
    if len(cells) != size:
        raise InputError(f"Input {name!r} has {len(cells)} values, which is not the shape {shape}.")
    if parameters.get("content_type") == "pd_json":
        cells = [parse_json(str(cell).encode(errors="replace")) for cell in cells]
    return name, shape, cells


def write_tensor(name: str, cells: NDArray[Any], is_binary: bool) -> tuple[dict[str, Any], bytes]:
    datatype = datatype_of(cells)
    shape = cells.shape if cells.ndim == 2 else (len(cells), 1)
    tensor: dict[str, Any] = {"name": name, "shape": shape, "datatype": datatype}
    parameters: dict[str, Any] = {"content_type": "str"} if datatype == "BYTES" else {}
    raw = b""
    if not is_binary:
        tensor["data"] = list(map(str, cells.tolist())) if parameters else cells.ravel()
    elif datatype == "BYTES":
        texts = (str(cell).encode() for cell in cells.tolist())
        raw = b"".join([len(text).to_bytes(4, "little") + text for text in texts])
    else:
        raw = cells.astype(DTYPES[datatype]).tobytes()
    if is_binary:
        parameters["binary_data_size"] = len(raw)
    return tensor | ({"parameters": parameters} if parameters else {}), raw


def datatype_of(cells: NDArray[Any]) -> str:
    return DATATYPES.get(cells.dtype.kind, "BYTES")


def _counts(size: Any) -> bool:
    if type(size) is not int or size < 0:
        raise TypeError
    return True


def _unpacked(name: str, datatype: str, n_bytes: Any, binary: io.BytesIO) -> Any:
    damaged = InputError(f"The bytes of input {name!r} do not fit its `binary_data_size`.")
    if type(n_bytes) is not int or not 0 <= n_bytes < 1 << 40:
        raise damaged
    if len(raw := binary.read(n_bytes)) != n_bytes:
        raise damaged
    if datatype != "BYTES":
        if n_bytes % np.dtype(DTYPES[datatype]).itemsize:
            raise damaged
        cells = np.frombuffer(raw, DTYPES[datatype])
        return cells.astype(np.float32) if datatype == "FP16" else cells
    texts, at = [], 0
    while at < n_bytes:
        start, at = at + 4, at + 4 + int.from_bytes(raw[at : at + 4], "little")
        try:
            texts.append(raw[start:at].decode())
        except UnicodeDecodeError:
            raise InputError(f"Input {name!r} holds text that is not UTF-8.") from None
    if at != n_bytes:
        raise damaged
    return texts
