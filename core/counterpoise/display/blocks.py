"""The parts that every view of a result is made of. They hold plain text, never markup."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

Point: TypeAlias = tuple[float, float]
# The classes of charts.css. The last four are the example types.
Colour: TypeAlias = Literal[
    "common", "rare-class", "rest", "new", "guide", "safe", "borderline", "rare", "outlier"
]
Legend: TypeAlias = Sequence[tuple[Colour, str]]


class Grid(NamedTuple):
    """A table. Cells are text or numbers, and None is a figure that is undefined."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]


class Sentences(NamedTuple):
    texts: Sequence[str]


class Axis(NamedTuple):
    """`ticks` reads its values as plain numbers or as days since 1970, or shows none."""

    title: str
    low: float = 0.0
    high: float = 1.0
    ticks: Literal["numbers", "days", "none"] = "numbers"


class Line(NamedTuple):
    points: Sequence[Point]
    colour: Colour = "common"


class Dots(NamedTuple):
    """A dot beyond the axes is drawn at their edge. Its hint shows under the pointer."""

    points: Sequence[Point]
    hints: Sequence[str]
    colour: Colour = "common"
    radius: float = 4.0


class Columns(NamedTuple):
    """Upright bars, each given as its left edge, right edge and height."""

    items: Sequence[tuple[float, float, float]]
    colour: Colour


class Marker(NamedTuple):
    """A dot at one of its `stops`, to any other of which the web page can move it."""

    stops: Sequence[Point]
    at: int


Mark: TypeAlias = Line | Dots | Columns | Marker


class Plot(NamedTuple):
    """Two axes and the marks between them, the later ones on top."""

    title: str
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    legend: Legend = ()
    size: tuple[int, int] = (350, 250)


class Bar(NamedTuple):
    """`text` stands for the value, and `parts` divide the bar by colour."""

    name: str
    value: float | None
    text: str | None = None
    colour: Colour = "common"
    hint: str | None = None
    parts: Sequence[tuple[Colour, float]] = ()


class Bars(NamedTuple):
    """Level bars, of which a value of `most` fills the width.

    Those after the first `shown` are folded away. If `is_signed`, they start from the middle.
    """

    items: Sequence[Bar | tuple[str, float]]
    most: float | None = None
    shown: int | None = None
    is_signed: bool = False
    title: str = ""
    legend: Legend = ()


Chart: TypeAlias = Plot | Bars
Block: TypeAlias = Grid | Sentences | Chart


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
            return bool(block.marks)
        case Bars():
            return bool(block.items)
    return bool(block.texts)
