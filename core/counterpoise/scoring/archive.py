"""A model file: a zip archive of `manifest.json` and plain arrays, which holds no code."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from counterpoise import scoring
from counterpoise.errors import CounterpoiseError, DamagedModelError
from counterpoise.scoring.checks import require
from counterpoise.scoring.record import KINDS, Record

FORMAT = "counterpoise-model"
VERSION = 1
MANIFEST = "manifest.json"

MAX_BYTES = 4 << 30
MAX_MANIFEST_BYTES = 256 << 20
MAX_ARRAYS = 100_000
MAX_NESTING = 32
# Real models pack about 5 to 1. Small ones may be nearly all zeros, so they are let through.
MAX_PACKING, ANY_PACKING_UP_TO = 100, 64 << 20

_READ_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
    CounterpoiseError,
)


def write_archive(plain: dict[str, Any], records: dict[str, Record | None]) -> bytes:
    """Store JSON values and records under their names. Equal content gives equal bytes."""
    arrays: dict[str, NDArray[Any]] = {}
    described = {name: _describe(record, arrays) for name, record in records.items()}
    manifest = {"format": FORMAT, "version": VERSION, **plain, "records": described}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add(name: str, content: bytes | str) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)

        add(MANIFEST, json.dumps(manifest, allow_nan=False))
        for name, array in arrays.items():
            content = io.BytesIO()
            np.save(content, array.astype(array.dtype.newbyteorder("<"), "C"), allow_pickle=False)
            add(name, content.getvalue())
    return buffer.getvalue()


def read_archive(data: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    """The manifest and the checked records of a model file."""
    with damage_reported(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_sizes(archive, len(data))
        manifest = json.loads(_unpack(archive, MANIFEST), parse_constant=_refuse_constant)
        require(manifest["format"] == FORMAT, "it is no Counterpoise model")
        if manifest["version"] != VERSION:
            raise DamagedModelError(
                f"The model is in format version {manifest['version']!r}, and this release reads "
                f"version {VERSION}. Upgrade Counterpoise to use it."
            )
        reader = _Reader(archive)
        return manifest, {name: reader.build(item, 0) for name, item in manifest["records"].items()}


@contextmanager
def damage_reported() -> Iterator[None]:
    """Whatever goes wrong in reading untrusted content means that the content is damaged."""
    try:
        yield
    except DamagedModelError:
        raise
    except _READ_ERRORS as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise DamagedModelError(f"The model is damaged and cannot be read ({cause}).") from error


def _describe(item: Any, arrays: dict[str, NDArray[Any]]) -> Any:
    if isinstance(item, Record):
        parts = {field.name: _describe(getattr(item, field.name), arrays) for field in fields(item)}
        return {"kind": item.kind, "fields": parts}
    if isinstance(item, np.ndarray):
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = item
        return {"array": name}
    if isinstance(item, tuple):
        return [_describe(part, arrays) for part in item]
    if isinstance(item, dict | list):
        return {"json": item}
    return item.item() if isinstance(item, np.generic) else item


def _check_sizes(archive: zipfile.ZipFile, packed: int) -> None:
    entries = archive.infolist()
    require(len(entries) <= MAX_ARRAYS, f"it has more than {MAX_ARRAYS:,} arrays")
    require(
        all(e.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries),
        "its entries must be stored or deflated",
    )
    limit = min(MAX_BYTES, max(MAX_PACKING * packed, ANY_PACKING_UP_TO))
    require(sum(e.file_size for e in entries) <= limit, f"it unpacks to more than {limit:,} bytes")
    require(archive.getinfo(MANIFEST).file_size <= MAX_MANIFEST_BYTES, "its manifest is too large")


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """An entry, inflated no further than the size that it claims."""
    with archive.open(name) as entry:
        return entry.read(archive.getinfo(name).file_size + 1)


def _refuse_constant(name: str) -> None:
    require(False, f"its manifest holds {name}")


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        # The package loads its modules lazily, and a kind is known once its module is loaded.
        for name in scoring.__all__:
            getattr(scoring, name)
        self.unread = set(archive.namelist())

    def build(self, item: Any, depth: int) -> Any:
        require(depth <= MAX_NESTING, "its parts are nested too deeply")
        if isinstance(item, list):
            return tuple(self.build(part, depth + 1) for part in item)
        if not isinstance(item, dict):
            return item
        if "json" in item:
            return item["json"]
        if "array" in item:
            return self.array(item["array"])
        require(
            item["kind"] in KINDS,
            f"it has a part of the unknown kind {item['kind']!r}, perhaps from a newer release",
        )
        parts = {name: self.build(part, depth + 1) for name, part in item["fields"].items()}
        return KINDS[item["kind"]](**parts)

    def array(self, name: str) -> NDArray[Any]:
        # An array used twice could multiply a small file into any amount of memory.
        require(name in self.unread, f"the array {name!r} is missing or used twice")
        self.unread.remove(name)
        content = _unpack(self.archive, name)
        header = io.BytesIO(content)
        require(npy.read_magic(header) == (1, 0), f"{name} is no plain array")
        shape, by_column, dtype = npy.read_array_header_1_0(header)
        require(dtype.kind in "biuf" and not by_column, f"{name} is no plain array")
        array = np.frombuffer(content, dtype, offset=header.tell())
        require(array.size == math.prod(shape), f"{name} does not have the size that it states")
        return array.reshape(shape).astype(dtype.newbyteorder("="))
