"""The parts that reports are made of. All text passes through `printable`."""

import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from io import StringIO
from typing import TypeVar

import typer

from counterpoise.display.blocks import Grid, Section, Sentences
from counterpoise.wording import cell_text
from counterpoise_service.terminal import printable

Result = TypeVar("Result")

WIDEST_TEXT = 100
COLUMN_SPACE = "   "


def show(result: Result, report: Callable[[Result], None], as_json: bool) -> None:
    if as_json:
        show_json(result)
        return
    with redirect_stdout(StringIO()) as printed:
        report(result)
    # The first heading needs no empty line above it, and outside a terminal none is bold.
    typer.echo(printed.getvalue().strip("\n"))


def show_json(result: object) -> None:
    from pydantic_core import to_json

    print(to_json(result, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())


def line(text: str) -> None:
    """Never wrapped, so that a name or an id can be copied."""
    print(printable(text))


def paragraph(text: str, marker: str = "") -> None:
    width = min(shutil.get_terminal_size((WIDEST_TEXT, 0)).columns, WIDEST_TEXT)
    wrapper = textwrap.TextWrapper(
        width, marker, " " * len(marker), break_long_words=False, break_on_hyphens=False
    )
    print(wrapper.fill(printable(text)))


def heading(text: str) -> None:
    print("\n" + typer.style(printable(text), bold=True))


def bullets(title: str, items: Sequence[str]) -> None:
    if items:
        heading(title)
        for item in items:
            paragraph(item, "- ")


def ranking(title: str, items: Sequence[tuple[int, str, str]]) -> None:
    """Items after their ranks, each with its explanation beneath it."""
    if items:
        heading(title)
        width = max(len(f"{rank}. ") for rank, _, _ in items)
        for rank, item, explanation in items:
            paragraph(item, f"{rank}. ".rjust(width))
            paragraph(explanation, " " * width)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """One line a row, for `grep` and for copying. Empty columns and tables are left out."""
    texts = ([printable(cell_text(cell)) for cell in row] for row in rows)
    columns = [_aligned(*c) for c in zip(map(printable, header), *texts, strict=True) if any(c[1:])]
    if columns:
        heading(title) if title else print()
        for row in zip(*columns, strict=True):
            print(COLUMN_SPACE.join(row).rstrip())


def _aligned(name: str, *cells: str) -> list[str]:
    from rich.cells import cell_len

    width = max(map(cell_len, (name, *cells)))
    is_numeric = all(re.fullmatch(r"[-+\d.,e%]*", cell) for cell in cells)
    padded = ((cell, " " * (width - cell_len(cell))) for cell in (name, "─" * width, *cells))
    return [space + cell if is_numeric else cell + space for cell, space in padded]


def sections(found: Iterable[Section]) -> None:
    """Their tables and sentences. A terminal has no room for plots."""
    for section in found:
        for at, block in enumerate(section.blocks):
            if isinstance(block, Grid):
                table("" if at else section.title, block.header, block.rows)
            elif isinstance(block, Sentences):
                bullets(section.title, block.texts)


def note(text: str) -> None:
    """Beside output that a program reads."""
    print(printable(text), file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"Warning: {warning}")
