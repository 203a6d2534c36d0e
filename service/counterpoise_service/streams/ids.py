"""The events that have an id. Each statement carries all its ids as one JSON value.

The drivers take Python's lock again for every row that they bind or fetch, which under load costs
far more than the row.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import orjson
from sqlalchemy import Connection, text

# The event's position, its time, its label, and the positions of its answers.
IdRecord: TypeAlias = list[Any]
Item = TypeVar("Item")

PREFIX_LENGTH, IDS_AT_ONCE = 16, 100_000

_PAIRS = {"sqlite": "json_each(:items)", "postgresql": "json_each_text(CAST(:items AS json))"}
_IS_LISTED = {
    "sqlite": "key IN (SELECT :prefix || value FROM json_each(:items))",
    "postgresql": "key = ANY(ARRAY(SELECT :prefix || "
    "json_array_elements_text(CAST(:items AS json))))",
}
_OBJECT = {
    "sqlite": f"json_group_object(substr(key, {PREFIX_LENGTH + 1}), json(summary))",
    "postgresql": f"CAST(json_object_agg(substr(key, {PREFIX_LENGTH + 1}), "
    "CAST(summary AS json)) AS text)",
}
_STATEMENTS = {
    dialect: {
        "find": text(f"SELECT {_OBJECT[dialect]} FROM stream_ids WHERE {_IS_LISTED[dialect]}"),
        "add": text(
            add
            := f"INSERT INTO stream_ids (key, summary) SELECT :prefix || key, value FROM {pairs}"
        ),
        # Without a WHERE, SQLite takes the ON for that of a join.
        "change": text(
            f"{add} WHERE true ON CONFLICT (key) DO UPDATE SET summary = excluded.summary"
        ),
        "delete": text(f"DELETE FROM stream_ids WHERE {_IS_LISTED[dialect]}"),
    }
    for dialect, pairs in _PAIRS.items()
}
_DELETE_ALL = text("DELETE FROM stream_ids WHERE key >= :first AND key < :end")


class EventIds:
    def __init__(self, connection: Connection, stream_id: str) -> None:
        self._connection, self._prefix = connection, stream_id[:PREFIX_LENGTH]

    def find(self, ids: Iterable[str]) -> dict[str, IdRecord]:
        found: dict[str, IdRecord] = {}
        for some in _in_parts(ids):
            found |= orjson.loads(self._run("find", some).scalar() or "{}")
        return found

    def add(self, summaries: Mapping[str, IdRecord]) -> None:
        for some in _in_parts(summaries.items()):
            self._run("add", dict(some))

    def change(self, summaries: Mapping[str, IdRecord]) -> None:
        for some in _in_parts(summaries.items()):
            self._run("change", dict(some))

    def delete(self, ids: Iterable[str]) -> None:
        for some in _in_parts(ids):
            self._run("delete", some)

    def delete_all(self) -> None:
        end = self._prefix[:-1] + chr(ord(self._prefix[-1]) + 1)
        self._connection.execute(_DELETE_ALL, {"first": self._prefix, "end": end})

    def _run(self, statement: str, items: object) -> Any:
        return self._connection.execute(
            _STATEMENTS[self._connection.dialect.name][statement],
            {"prefix": self._prefix, "items": orjson.dumps(items).decode()},
        )


def _in_parts(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while part := list(islice(remaining, IDS_AT_ONCE)):
        yield part
