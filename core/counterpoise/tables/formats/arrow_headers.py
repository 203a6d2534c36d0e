"""What Polars cannot say of Arrow data: its size once decompressed, and its schema as written.

The headers are FlatBuffers, and the field numbers are those of Arrow's own .fbs files.
"""

import io
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, NamedTuple

_DICTIONARY_BATCH, _RECORD_BATCH = 2, 3
_DECIMAL, _TIMESTAMP, _MOST_DIGITS = 7, 10, 38
_FOREIGN_TYPES = {
    11: "calendar intervals",
    14: "a union of types",
    22: "run-end encoded values",
    **dict.fromkeys((25, 26), "list views"),
}
_MOST_HEADER_BYTES, _MOST_KEPT_BYTES = 64 << 20, 256 << 10
_CONTINUATION = b"\xff\xff\xff\xff"


class _FlatTable(NamedTuple):
    data: bytes
    at: int

    @classmethod
    def root(cls, data: bytes) -> "_FlatTable":
        return cls(data, struct.unpack_from("<I", data)[0])

    def place(self, field: int) -> int | None:
        index = self.at - self._read("<i", self.at)
        slot = 4 + 2 * field
        offset = self._read("<H", index + slot) if slot < self._read("<H", index) else 0
        return self.at + offset if offset else None

    def number(self, field: int, layout: str) -> int:
        place = self.place(field)
        return 0 if place is None else self._read(layout, place)

    def table(self, field: int) -> "_FlatTable":
        return _FlatTable(self.data, (self.place(field) or 0) + self.number(field, "<I"))

    def structs(self, field: int, layout: str) -> Iterator[tuple[int, ...]]:
        start = self.table(field).at
        n_bytes = self._read("<I", start) * struct.calcsize(layout) if start else 0
        return struct.iter_unpack(layout, self.data[start + 4 : start + 4 + n_bytes])

    def text(self, field: int) -> str:
        start = self.table(field).at
        n_bytes = self._read("<I", start) if start else 0
        return self.data[start + 4 : start + 4 + n_bytes].decode(errors="replace")

    def tables(self, field: int) -> Iterator["_FlatTable"]:
        start = self.table(field).at
        for position, (offset,) in enumerate(self.structs(field, "<I"), 1):
            yield _FlatTable(self.data, start + 4 * position + offset)

    def _read(self, layout: str, at: int) -> int:
        return struct.unpack_from(layout, self.data, at)[0]


class Schema(NamedTuple):
    metadata: dict[str, str]
    # What Polars has no dtype for, by column.
    foreign_types: dict[str, str]
    zones: set[str]

    @classmethod
    def of_message(cls, data: bytes) -> "Schema":
        """From the message that opens a stream, which Parquet files carry too."""
        return cls._of(_FlatTable.root(data.removeprefix(_CONTINUATION)[4:]).table(2))

    @classmethod
    def of_stream(cls, file: IO[bytes]) -> "Schema":
        file.seek(0)
        prefix = file.read(8)
        message = prefix + _header(file, prefix[4:])
        return (_known_schema if len(message) <= _MOST_KEPT_BYTES else cls.of_message)(message)

    @classmethod
    def of_file(cls, file: IO[bytes]) -> "Schema":
        return cls._of(_footer(file).table(1))

    @classmethod
    def _of(cls, schema: _FlatTable) -> "Schema":
        found = cls({pair.text(0): pair.text(1) for pair in schema.tables(2)}, {}, set())
        for column in schema.tables(1):
            if (kind := column.number(2, "<B")) == _TIMESTAMP:
                found.zones.add(column.table(3).text(1))
            elif kind == _DECIMAL and column.table(3).number(0, "<i") > _MOST_DIGITS:
                found.foreign_types[column.text(0)] = f"decimals of over {_MOST_DIGITS} digits"
            elif kind in _FOREIGN_TYPES:
                found.foreign_types[column.text(0)] = _FOREIGN_TYPES[kind]
        return found


# A caller sends the same schema with each request for predictions.
_known_schema = lru_cache(maxsize=16)(Schema.of_message)


def batch_sizes_of_stream(file: IO[bytes]) -> Iterator[int]:
    file.seek(0)
    while (n_bytes := _message_size(file)) is not None:
        yield n_bytes


def _header(file: IO[bytes], length: bytes) -> bytes:
    """Python sets aside as many bytes as it is asked to read, however few there are."""
    if (n_bytes := int.from_bytes(length, "little")) > _MOST_HEADER_BYTES:
        raise struct.error("a header is too long")
    return file.read(n_bytes)


def _footer(file: IO[bytes]) -> _FlatTable:
    file.seek(-10, io.SEEK_END)
    n_footer_bytes, magic = struct.unpack("<I6s", file.read(10))
    if magic != b"ARROW1":
        raise struct.error("it has no footer")
    file.seek(-10 - n_footer_bytes, io.SEEK_END)
    return _FlatTable.root(file.read(n_footer_bytes))


def batch_sizes_of_file(file: IO[bytes]) -> Iterator[int]:
    footer = _footer(file)
    for blocks in (2, 3):
        for (offset,) in footer.structs(blocks, "<Q16x"):
            file.seek(offset)
            yield _message_size(file) or 0


def _message_size(file: IO[bytes]) -> int | None:
    """The size of the message at the file's position, which moves past it. None at the end."""
    prefix = file.read(4)
    prefix = file.read(4) if prefix == _CONTINUATION else prefix
    if not prefix.strip(b"\0"):
        return None
    message = _FlatTable.root(_header(file, prefix))
    body, n_bytes = file.tell(), message.number(3, "<Q")
    end, kind = body + n_bytes, message.number(1, "<B")
    if end > file.seek(0, io.SEEK_END):
        raise struct.error("a batch runs past the end")
    if kind in (_DICTIONARY_BATCH, _RECORD_BATCH):
        batch = message.table(2) if kind == _RECORD_BATCH else message.table(2).table(1)
        is_compressed = batch.place(3) is not None
        for offset, length in batch.structs(2, "<QQ") if is_compressed else ():
            # A compressed buffer starts with its full size, or -1 if it was left as it is.
            file.seek(body + offset)
            n_bytes += max(0, struct.unpack("<q", file.read(8))[0]) if length else 0
        # A column of nulls has cells and no buffers.
        n_bytes = max(n_bytes, sum(n_cells for (n_cells,) in batch.structs(1, "<Q8x")))
    file.seek(end)
    return n_bytes
