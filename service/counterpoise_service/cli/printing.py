"""The parts that reports are made of. All text passes through `printable`."""

import re
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pydantic_core import to_json
from rich import box
from rich.table import Table
from rich.text import Text

from counterpoise_service.terminal import plain_console, printable

Result = TypeVar("Result")

WIDEST = 100

console = plain_console()
console.width = min(console.width, WIDEST) if console.is_terminal else WIDEST


def show(result: Result, report: Callable[[Result], None], as_json: bool) -> None:
    if as_json:
        print(to_json(result, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())
        return
    with console.capture() as captured:
        report(result)
    # Rich pads each cell of a table, the last of a row too.
    for text in captured.get().strip("\n").splitlines():
        print(text.rstrip())


def line(text: str, style: str = "") -> None:
    """Never wrapped, so that a name or an id can be copied."""
    console.print(Text(printable(text), style), soft_wrap=True)


def paragraph(text: str, marker: str = "") -> None:
    wrapper = textwrap.TextWrapper(
        console.width, marker, " " * len(marker), break_long_words=False, break_on_hyphens=False
    )
    for part in wrapper.wrap(printable(text)):
        line(part)


def heading(text: str) -> None:
    console.print()
    line(text, "bold")


def bullets(title: str, items: Sequence[str]) -> None:
    if items:
        heading(title)
        for item in items:
            paragraph(item, "- ")


def ranking(title: str, items: Sequence[tuple[str, str]]) -> None:
    """Numbered items, each with its explanation beneath it."""
    if items:
        heading(title)
        width = len(f"{len(items)}. ")
        for rank, (item, explanation) in enumerate(items, 1):
            paragraph(item, f"{rank}. ".rjust(width))
            paragraph(explanation, " " * width)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if not (texts := [[printable(figure(cell)) for cell in row] for row in rows]):
        return
    heading(title)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
    for name, cells in zip(header, zip(*texts, strict=True), strict=True):
        is_numeric = all(re.fullmatch(r"[-+\d.,e%]*", cell) for cell in cells)
        grid.add_column(
            Text(printable(name)),
            justify="right" if is_numeric else "left",
            overflow="fold",
            no_wrap=name == "id",
        )
    for row in texts:
        grid.add_row(*map(Text, row))
    console.print(grid)


def note(text: str) -> None:
    """Beside output that a program reads."""
    print(printable(text), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")


def figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:,.3f}"
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)
