"""The JSON of a model file, held to what every later reader, reply and database can take."""

import math
from typing import Any

from pydantic_core import from_json

from counterpoise.scoring.storage.checks import require

MAX_MANIFEST_BYTES = 128 << 20
MAX_PARSED_BYTES = 512 << 20
MAX_DEPTH = 100


def parsed_size(text: bytes) -> int:
    """About how many bytes of objects the JSON becomes, without parsing it."""
    n_objects = text.count(b"[") + text.count(b"{") + text.count(b'"') // 2
    return len(text) + 64 * n_objects + 24 * text.count(b",")


def is_too_long(text: bytes) -> bool:
    return len(text) > MAX_MANIFEST_BYTES or parsed_size(text) > MAX_PARSED_BYTES


def parse_manifest(text: bytes) -> Any:
    """Unlike `json`, this parser refuses half a surrogate pair, which is no text."""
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
