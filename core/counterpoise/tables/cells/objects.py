"""Structs and JSON objects. The column address becomes address.city, address.lat and so on."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import polars as pl

from counterpoise.tables.cells.parsing import from_values, missing_as_null, plain, starts_with
from counterpoise.tables.table import Column

# The keys that lead to a value, from the column's own name down.
Path: TypeAlias = tuple[str, ...]

# Objects with more keys between them are maps, whose keys are data and no names.
_MOST_FIELDS = 100
_MOST_LEVELS = 4


def field_name(path: Path) -> str:
    return " ".join(".".join(path).split())


def paths_among(columns: Sequence[Column]) -> list[Path]:
    return list(dict.fromkeys(tuple(column.path) for column in columns if column.path))


def may_hold_objects(cells: pl.Series) -> bool:
    if type(cells.dtype) is not pl.String:
        return type(cells.dtype) is pl.Struct
    return starts_with(cells, "{")


def parsed(cells: pl.Series) -> list[Any]:
    """Each cell's object, or None for a missing value. Anything else is left as its text."""
    return [_object(text) for text in missing_as_null(plain(cells).cast(pl.String), [])]


def paths_in(name: str, objects: Sequence[Any]) -> list[Path] | None:
    """None unless all are objects or missing values, with few keys between them."""
    found: dict[Path, None] = {}
    for value in objects:
        if isinstance(value, str):
            return None
        found.update(dict.fromkeys(_leaves((name,), value or {})))
        if len(found) > _MOST_FIELDS:
            return None
    # A null may stand where other rows have an object.
    inner = {path[:length] for path in found for length in range(len(path))}
    return [path for path in found if path not in inner]


def fields(objects: Sequence[Any], paths: Sequence[Path]) -> list[pl.Series]:
    return [
        from_values(field_name(path), [_at(value, path) for value in objects]) for path in paths
    ]


def spread_frame(frame: pl.DataFrame, paths: Sequence[Path]) -> pl.DataFrame:
    """Rows to score, with the fields that they hold in objects."""
    names = set(frame.columns)
    wanted = [path for path in paths if path[0] in names and field_name(path) not in names]
    for name in dict.fromkeys(path[0] for path in wanted):
        frame = frame.hstack(fields(parsed(frame[name]), [p for p in wanted if p[0] == name]))
    return frame


def spread_row(row: Any, paths: Sequence[Path]) -> Any:
    """The same for one JSON object."""
    if not isinstance(row, Mapping):
        return row
    given = (path for path in paths if path[0] in row)
    return {**{field_name(path): _at(_object(row[path[0]]), path) for path in given}, **row}


def _object(cell: Any) -> Any:
    if not (isinstance(cell, str) and cell.startswith("{")):
        return cell
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell


def _leaves(path: Path, value: Any) -> Iterator[Path]:
    if not isinstance(value, dict) or len(path) > _MOST_LEVELS:
        yield path
        return
    for key, inner in value.items():
        yield from _leaves((*path, key), inner)


def _at(value: Any, path: Path) -> Any:
    """What is no object stands for all its fields, so that a field of numbers refuses it."""
    for key in path[1:]:
        if isinstance(value, dict):
            value = value.get(key)
    return value
