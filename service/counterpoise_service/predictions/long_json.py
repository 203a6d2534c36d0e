"""JSON of any shape, parsed a piece at a time, since a parser keeps other threads waiting."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.errors import LimitError
from counterpoise_service.predictions.gil_yielding import yield_gil
from counterpoise_service.predictions.parsing import check_rows

PIECE_BYTES = 32 << 10
ITEMS_FREED_AT_ONCE = 1024
MAX_DEPTH, MAX_FIELDS = 100, 100_000
# A list or object takes some 64 bytes in memory, however short it is in the text.
ANY_CONTAINERS_UP_TO, BYTES_A_CONTAINER = 2_000_000, 64

_SPACE = re.compile(rb"[ \t\r\n]*")
_QUOTE, _BACKSLASH, _COMMA, _LIST, _LIST_END, _OBJECT, _OBJECT_END = b'"\\,[]{}'


class LongJson:
    """Cuts long lists and objects at their commas, and leaves the pieces to `parse`.

    A long list may have `max_rows` items. Bad JSON is a `ValueError`.
    """

    def __init__(self, text: bytes, parse: Callable[[bytes], Any], max_rows: float) -> None:
        self._text, self._codes = text, np.frombuffer(text, np.uint8)
        self._parse, self._max_rows = parse, max_rows
        for_rows = 2 * max_rows if max_rows < math.inf else 0
        self._containers_left = max(ANY_CONTAINERS_UP_TO, for_rows, len(text) // BYTES_A_CONTAINER)

    def value(self) -> Any:
        start = self._after_space(0)
        if not self._text.startswith((b"[", b"{"), start):
            return self._parse(self._text)
        value, end = self._container(start, 1)
        if end < len(self._text):
            raise ValueError(f"there is more after its end, at byte {end:,}")
        return value

    def _container(self, start: int, depth: int) -> tuple[Any, int]:
        """The list or object that opens at `start`, and the place of what follows it."""
        if depth > MAX_DEPTH:
            raise LimitError("The JSON nests too deeply.")
        brackets = b"[]" if self._text[start] == _LIST else b"{}"
        items: Any = [] if brackets == b"[]" else {}
        try:
            return items, self._fill(items, start, brackets, depth)
        except Exception:
            # Freeing a million objects at once keeps other threads waiting too.
            while isinstance(items, list) and items:
                del items[-ITEMS_FREED_AT_ONCE:]
            raise

    def _fill(self, items: Any, start: int, brackets: bytes, depth: int) -> int:
        at = start
        while at == start or self._text[at] == _COMMA:
            piece, end = self._next_items(at + 1, brackets, depth)
            is_last = self._text[end : end + 1] == brackets[1:]
            if not (is_last or self._text.startswith(b",", end)):
                raise ValueError(f"a comma or {brackets[1:].decode()} is missing at byte {end:,}")
            if not (piece or (is_last and at == start)):
                raise ValueError(f"a value is missing at byte {end:,}")
            self._add(items, piece)
            at = end
            yield_gil()
        return self._after_space(at + 1)

    def _next_items(self, start: int, brackets: bytes, depth: int) -> tuple[Any, int]:
        """Many short items or one long one, and where they end."""
        end, is_long, n_containers = _next_cut(self._codes, start, start + PIECE_BYTES)
        self._containers_left -= n_containers
        if self._containers_left < 0:
            raise LimitError("The JSON has too many lists and objects for its length.")
        text = self._text[start:end] + (b" null" if is_long else b"")
        try:
            piece = self._parse(brackets[:1] + text + brackets[1:])
        except ValueError as error:
            raise ValueError(f"{error}, counted from byte {start - 1:,}") from None
        if is_long:
            place = 0 if isinstance(piece, list) else next(iter(piece))
            piece[place], end = self._container(end, depth + 1)
        return piece, end

    def _add(self, items: Any, piece: Any) -> None:
        if isinstance(items, list):
            items += piece
            check_rows(len(items), self._max_rows)
            return
        items |= piece
        if len(items) > MAX_FIELDS:
            raise LimitError(f"An object in the JSON has more than {MAX_FIELDS:,} fields.")

    def _after_space(self, at: int) -> int:
        space = _SPACE.match(self._text, at)
        return space.end() if space else at


@kernel
def _next_cut(text: NDArray[np.uint8], at: int, stop: int) -> tuple[int, bool, int]:
    """From the start of an item: where to cut, whether a long item opens there, and how many
    lists and objects were passed.

    The cut is the enclosing list's or object's end, or else its last comma before about `stop`.
    """
    depth, comma, opening, n_containers = 0, -1, -1, 0
    while at < len(text):
        code = text[np.uintp(at)]
        if code == _QUOTE:
            at += 1
            while at < len(text) and text[np.uintp(at)] != _QUOTE:
                at += 1 + (text[np.uintp(at)] == _BACKSLASH)
        elif code == _LIST or code == _OBJECT:  # noqa: SIM109
            opening = at if depth == 0 else opening
            depth, n_containers = depth + 1, n_containers + 1
        elif code == _LIST_END or code == _OBJECT_END:  # noqa: SIM109
            if depth == 0:
                return at, False, n_containers
            depth -= 1
        elif code == _COMMA and depth == 0:
            comma = at
        if at >= stop and comma >= 0:
            return comma, False, n_containers
        if at >= stop and opening >= 0:
            return opening, True, 0
        at += 1
    return len(text), False, n_containers
