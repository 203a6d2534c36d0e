"""The Open Inference Protocol's tensors, as JSON or as raw bytes after the JSON."""

import io
import math
import re
from array import array
from contextlib import suppress
from itertools import chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise_service.predictions.parsing import MARK, check_rows, parse_json

DTYPES = {
    "BOOL": "?",
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}
DATATYPES = {"b": "BOOL", "i": "INT64", "f": "FP64"}
MANY_CELLS, LONG_DATA_BYTES = 256, 64 << 10
_DATA = re.compile(rb'"data"\s*:\s*(?=\[\s*[-\dnN])')

# Its name, its shape and its cells in row-major order, as a list or a flat array.
Tensor: TypeAlias = tuple[str, list[int], Any]


def read_request(body: bytes, n_json: int, max_rows: int) -> tuple[dict[str, Any], list[Tensor]]:
    """The JSON in the first `n_json` bytes, and its inputs."""
    text, long_data = _without_long_data(body[:n_json])
    try:
        given = parse_json(text)
    except InputError:
        # The message must give the place of the fault in what was sent.
        given = parse_json(body[:n_json])
    if not isinstance(given, dict) or not isinstance(given.get("inputs"), list):
        raise InputError("The body needs a list of `inputs`.")
    (binary := io.BytesIO(body)).seek(n_json)
    return given, [_read_tensor(tensor, long_data, binary, max_rows) for tensor in given["inputs"]]


def _without_long_data(text: bytes) -> tuple[bytes, dict[str, bytes]]:
    """Each long, flat list of numbers gives way to a name, and is returned under it."""
    pieces, long_data, kept_from, at = [], dict[str, bytes](), 0, 0
    while len(text) - at > LONG_DATA_BYTES and (found := _DATA.search(text, at)):
        start, at = found.end(), text.find(b"]", found.end()) + 1 or len(text)
        if at - start > LONG_DATA_BYTES and all(text.find(c, start + 1, at) < 0 for c in b'"[{'):
            long_data[name := f"{MARK}{start}"] = text[start:at]
            pieces += [text[kept_from:start], f'"{name}"'.encode()]
            kept_from = at
    return b"".join([*pieces, text[kept_from:]]), long_data


def _read_tensor(
    tensor: Any, long_data: dict[str, bytes], binary: io.BytesIO, max_rows: int
) -> Tensor:
    try:
        name, shape, datatype = tensor["name"], tensor["shape"], tensor["datatype"]
        parameters = tensor.get("parameters") or {}
        n_bytes = parameters.get("binary_data_size")
        if type(name) is not str or type(shape) is not list or len(shape) > 2:
            raise TypeError
        if not all(type(size) is int and size >= 0 for size in shape):
            raise TypeError
    except (KeyError, TypeError, AttributeError):
        raise InputError(
            "Each input needs a `name`, a `datatype` and a `shape` of one or two sizes."
        ) from None
    if datatype != "BYTES" and datatype not in [*DTYPES]:
        raise InputError(f"Input {name!r} has the unknown datatype {datatype!r}.")
    if n_bytes is not None:
        cells = _unpacked(name, datatype, n_bytes, binary)
    elif type(data := tensor.get("data")) is list:
        cells = _flattened(data, datatype)
    elif type(data) is str and data in long_data:
        check_rows(math.prod(shape[:1]), max_rows)
        cells = _long_list(name, long_data.pop(data), datatype, shape)
    else:
        raise InputError(f"Input {name!r} has no `data`.")
    _check_size(name, len(cells), shape)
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


def _check_size(name: str, n_cells: int, shape: list[int]) -> None:
    if n_cells != math.prod(shape):
        raise InputError(f"Input {name!r} has {n_cells} values, which is not the shape {shape}.")


def _flattened(cells: list[Any], datatype: str) -> Any:
    if cells and all(type(row) is list for row in cells):
        cells = list(chain.from_iterable(cells))
    if datatype.startswith("FP") and len(cells) > MANY_CELLS:
        # Whatever is no number is left for the model to name.
        with suppress(TypeError, OverflowError):
            return np.frombuffer(array("d", cells))
    return cells


def _long_list(name: str, text: bytes, datatype: str, shape: list[int]) -> Any:
    """Read by a kernel, numbers become no objects and keep no other thread waiting."""
    from counterpoise_service.predictions.json_numbers import list_as_array

    if datatype.startswith("FP") and (cells := list_as_array(text, math.prod(shape))) is not None:
        return cells
    # Parsed, it may take many times its size.
    _check_size(name, text.count(b",") + 1, shape)
    return parse_json(text)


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
