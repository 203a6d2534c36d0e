"""The parts that reports are made of. All text passes through `printable`."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic_core import to_json
from rich import box
from rich.table import Table
from rich.text import Text

from counterpoise_service.terminal import plain_console, printable

Result = TypeVar("Result")

console = plain_console()
if not console.is_terminal:
    # A file or a pipe has no right margin to wrap at.
    console.width = 200


def show(result: Result, report: Callable[[Result], None], as_json: bool) -> None:
    if as_json:
        print(to_json(result, indent=2, ensure_ascii=True, inf_nan_mode="null").decode())
    else:
        report(result)


def line(text: str, style: str = "") -> None:
    console.print(Text(printable(text), style), soft_wrap=True)


def heading(text: str) -> None:
    console.print()
    line(text, "bold")


def bullets(title: str, items: Sequence[str]) -> None:
    if items:
        heading(title)
        for item in items:
            line(f"- {item}")


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if not (listed := list(rows)):
        return
    heading(title)
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, cells in zip(header, zip(*listed, strict=True), strict=True):
        is_numeric = all(isinstance(cell, int | float | None) for cell in cells)
        grid.add_column(
            Text(printable(name)), justify="right" if is_numeric else "left", overflow="fold"
        )
    for row in listed:
        grid.add_row(*(Text(printable(figure(cell))) for cell in row))
    console.print(grid)


def warn(warnings: Iterable[str]) -> None:
    """Beside output that a program reads."""
    for warning in warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)


def figure(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}" if 0 < abs(value) < 0.01 else f"{value:,.3f}"
    return "-" if value is None else f"{value:,}" if type(value) is int else str(value)


def assignments(values: Mapping[str, Any]) -> str:
    shown = ((name, value) for name, value in values.items() if value is not None)
    return ", ".join(f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in shown)
