"""A model file: a zip archive of `manifest.json` and plain arrays, which holds no code."""

import io
import json
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from counterpoise import scoring
from counterpoise.errors import DamagedModelError, LimitError
from counterpoise.scoring.storage.arrays import from_npy, shrink, to_npy
from counterpoise.scoring.storage.checks import require
from counterpoise.scoring.storage.record import KINDS, Record

FORMAT = "counterpoise-model"
VERSION = 2
MANIFEST = "manifest.json"

MAX_BYTES = 4 << 30
MAX_ENTRIES = 200_000
MAX_NESTING = 32
# Forests take about 8 times their file's size in memory. A small model may be nearly all zeros.
MAX_PACKING, ANY_PACKING_UP_TO = 100, 64 << 20

_TYPES = ("bool", "float32", "float64", *(f"{u}int{n}" for u in ("", "u") for n in (8, 16, 32, 64)))
MAX_MANIFEST_BYTES = 128 << 20
MAX_PARSED_BYTES = 512 << 20
MAX_DEPTH = 100


def write_archive(plain: dict[str, Any], records: dict[str, Record | None]) -> bytes:
    """Store JSON values and records under their names. Equal content gives equal bytes."""
    writer = _Writer()
    described = {name: writer.describe(record) for name, record in records.items()}
    manifest = {"format": FORMAT, "version": VERSION, **plain, "records": described}
    entries = {MANIFEST: json.dumps(manifest, allow_nan=False).encode(), **writer.entries}
    size = max(writer.array_bytes, sum(map(len, entries.values())), parsed_size(entries[MANIFEST]))
    if size > MAX_BYTES or is_too_long(entries[MANIFEST]) or len(entries) > MAX_ENTRIES:
        raise LimitError("The model is too large to store. Use fewer or smaller members.")
    data = _zipped(entries, zipfile.ZIP_DEFLATED)
    # What packs suspiciously well would be refused when it is read.
    return data if size <= _room(len(data)) else _zipped(entries, zipfile.ZIP_STORED)


def read_archive(data: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    """The manifest and the checked records of a model file of this or an earlier version.

    A field that a record lacks in the file takes its default.
    """
    # The package loads its modules lazily, and a kind is known once its module is loaded.
    for name in scoring.__all__:
        getattr(scoring, name)
    with damage_reported(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        reader = _Reader(archive, _room(len(data)))
        manifest = reader.manifest()
        require(manifest["format"] == FORMAT, "it is no Counterpoise model")
        if manifest["version"] not in range(1, VERSION + 1):
            raise DamagedModelError(
                f"The model is in format version {manifest['version']!r}, and this release reads "
                f"versions 1 to {VERSION}. Upgrade Counterpoise to use it."
            )
        return manifest, {name: reader.build(item, 0) for name, item in manifest["records"].items()}


@contextmanager
def damage_reported() -> Iterator[None]:
    """Whatever goes wrong in reading untrusted content means that the content is damaged."""
    try:
        yield
    except (DamagedModelError, MemoryError):
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {str(error)[:200]}"
        raise DamagedModelError(f"The model is damaged and cannot be read ({cause}).") from error


def _room(packed: int) -> int:
    """The most bytes that a file of this size may unpack to."""
    return min(MAX_BYTES, max(MAX_PACKING * packed, ANY_PACKING_UP_TO))


def _zipped(entries: dict[str, bytes], method: int) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return buffer.getvalue()


class _Writer:
    def __init__(self) -> None:
        self.entries: dict[str, bytes] = {}
        self.shared: list[Record] = []
        self.array_bytes = 0

    def describe(self, item: Any) -> Any:
        if isinstance(item, Record) and item.is_shared:
            if item in self.shared:
                return {"shared": self.shared.index(item)}
            self.shared.append(item)
        if isinstance(item, Record):
            parts = {field.name: self.describe(getattr(item, field.name)) for field in fields(item)}
            return {"kind": item.kind, "fields": parts}
        if isinstance(item, np.ndarray):
            self.array_bytes += item.nbytes
            stored, table = shrink(item)
            described = {"array": self._add(stored), "type": item.dtype.name}
            return described if table is None else described | {"table": self._add(table)}
        if isinstance(item, tuple):
            return [self.describe(part) for part in item]
        if isinstance(item, dict | list):
            return {"json": item}
        return item.item() if isinstance(item, np.generic) else item

    def _add(self, array: NDArray[Any]) -> str:
        name = f"arrays/{len(self.entries)}.npy"
        self.entries[name] = to_npy(array)
        return name


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, room: int) -> None:
        self.archive, self.room, self.array_bytes = archive, room, 0
        self.shared: list[Record] = []
        entries = archive.infolist()
        self.unread = {entry.filename for entry in entries}
        require(len(entries) <= MAX_ENTRIES, f"it has more than {MAX_ENTRIES:,} entries")
        require(
            all(e.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries),
            "its entries must be stored or deflated",
        )
        self._require_room(sum(entry.file_size for entry in entries))
        require(
            archive.getinfo(MANIFEST).file_size <= MAX_MANIFEST_BYTES, "its manifest is too long"
        )

    def manifest(self) -> Any:
        text = self.unpack(MANIFEST)
        self._require_room(parsed_size(text))
        return parse_manifest(text)

    def unpack(self, name: str) -> bytes:
        """An entry, inflated no further than the size that it claims."""
        # An entry used twice could multiply a small file into any amount of memory.
        require(name in self.unread, f"the entry {name!r} is missing or used twice")
        self.unread.remove(name)
        with self.archive.open(name) as entry:
            return entry.read(self.archive.getinfo(name).file_size + 1)

    def build(self, item: Any, depth: int) -> Any:
        require(depth <= MAX_NESTING, "its parts are nested too deeply")
        if isinstance(item, list):
            return tuple(self.build(part, depth + 1) for part in item)
        if not isinstance(item, dict):
            return item
        if "json" in item:
            return item["json"]
        if "shared" in item:
            return self.shared[item["shared"]]
        if "array" in item:
            return self._array(item["array"], item["type"], item.get("table"))
        require(
            item["kind"] in KINDS,
            f"it has a part of the unknown kind {item['kind']!r}, perhaps from a newer release",
        )
        kind = KINDS[item["kind"]]
        for name in item["fields"].keys() - kind.__dataclass_fields__:
            require(False, f"it has the unknown field {name[:80]!r}, perhaps from a newer release")
        built = kind(**{name: self.build(part, depth + 1) for name, part in item["fields"].items()})
        if kind.is_shared:
            self.shared.append(built)
        return built

    def _array(self, name: str, dtype: str, table: str | None) -> NDArray[Any]:
        require(dtype in _TYPES, f"{name} has no plain type")
        array = from_npy(self.unpack(name), name)
        self.array_bytes += array.size * np.dtype(dtype).itemsize
        self._require_room(self.array_bytes)
        if table is None:
            return array.astype(dtype, casting="unsafe" if array.dtype.kind == "i" else "equiv")
        return (
            from_npy(self.unpack(table), table).ravel().astype(dtype, casting="equiv").take(array)
        )

    def _require_room(self, size: int) -> None:
        require(size <= self.room, f"it unpacks to more than {self.room:,} bytes")


def parsed_size(text: bytes) -> int:
    """About how many bytes of objects the JSON becomes, without parsing it."""
    n_objects = text.count(b"[") + text.count(b"{") + text.count(b'"') // 2
    return len(text) + 64 * n_objects + 24 * text.count(b",")


def is_too_long(text: bytes) -> bool:
    return len(text) > MAX_MANIFEST_BYTES or parsed_size(text) > MAX_PARSED_BYTES


def parse_manifest(text: bytes) -> Any:
    """The file's JSON, held to what every later reader, reply and database can take.

    Unlike `json`, this parser refuses half a surrogate pair, which is no text.
    """
    require(not is_too_long(text), "its manifest is too long")
    manifest = from_json(text, cache_strings="keys")
    level: list[Any] = [[manifest]]
    for _ in range(MAX_DEPTH):
        inner = []
        for container in level:
            for value in container.values() if isinstance(container, dict) else container:
                if isinstance(value, dict | list):
                    inner.append(value)
                elif isinstance(value, float) and not math.isfinite(value):
                    require(False, f"its manifest holds {value}")
        level = inner
    require(not level, "its parts are nested too deeply")
    return manifest
