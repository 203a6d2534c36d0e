"""The parts that every view of a result is made of. They hold plain text, never markup."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]


class Grid(NamedTuple):
    """A table. Cells are text or numbers, and None is a figure that is undefined."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class Plot(NamedTuple):
    """A line through `points`, a dashed `guide`, and dots: `marks` before faint `others`."""

    x_title: str
    y_title: str
    points: Sequence[Point]
    guide: Sequence[Point] = ()
    marks: Sequence[Point] = ()
    others: Sequence[Point] = ()


class Bars(NamedTuple):
    """A bar for each name, to either side of 0."""

    items: Sequence[tuple[str, float]]


class Sentences(NamedTuple):
    texts: Sequence[str]


Block: TypeAlias = Grid | Plot | Bars | Sentences


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    lead: str = ""

    @property
    def is_empty(self) -> bool:
        return not any(map(has_content, self.blocks))


def has_content(block: Block) -> bool:
    match block:
        case Grid():
            return bool(block.rows)
        case Plot():
            return bool(block.points or block.marks)
        case Bars():
            return bool(block.items)
    return bool(block.texts)
