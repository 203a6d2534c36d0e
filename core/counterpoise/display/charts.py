"""Charts as SVG, which needs no script and no plotting library."""

import math
from collections.abc import Sequence
from html import escape

from counterpoise.display.blocks import Bars, Plot, Point
from counterpoise.wording import figure

WIDTH, HEIGHT = 380, 280
LEFT, RIGHT, TOP, BOTTOM = 56, 14, 10, 42
BARS_WIDTH, NAMES_WIDTH, BAR_HEIGHT, LONGEST_NAME = 680, 280, 22, 42
COLOUR = "#2f6fdb"


def plot_svg(plot: Plot) -> str:
    everything = [*plot.points, *plot.guide, *plot.marks, *plot.others]
    x_ticks, y_ticks = (_ticks([point[axis] for point in everything]) for axis in (0, 1))

    def place(point: Point) -> Point:
        x = (point[0] - x_ticks[0]) / (x_ticks[-1] - x_ticks[0])
        y = (point[1] - y_ticks[0]) / (y_ticks[-1] - y_ticks[0])
        return LEFT + x * (WIDTH - LEFT - RIGHT), HEIGHT - BOTTOM - y * (HEIGHT - TOP - BOTTOM)

    def line(points: Sequence[Point], style: str) -> str:
        path = " ".join("{:.1f},{:.1f}".format(*place(point)) for point in points)
        return f'<polyline points="{path}" fill="none" {style}/>'

    def dots(points: Sequence[Point], style: str) -> str:
        circles = ('<circle cx="{:.1f}" cy="{:.1f}" r="3.5"/>'.format(*place(at)) for at in points)
        return f"<g {style}>{''.join(circles)}</g>"

    parts, faint = [], 'stroke="currentColor" opacity=".12"'
    for tick in x_ticks:
        parts.append(line([(tick, y_ticks[0]), (tick, y_ticks[-1])], faint))
        parts.append(_text(place((tick, 0))[0], HEIGHT - BOTTOM + 16, figure(tick), "middle"))
    for tick in y_ticks:
        parts.append(line([(x_ticks[0], tick), (x_ticks[-1], tick)], faint))
        parts.append(_text(LEFT - 6, place((0, tick))[1] + 4, figure(tick), "end"))
    y_title = _text((BOTTOM - HEIGHT) / 2, 12, plot.y_title, "middle")
    parts += [
        line(plot.guide, 'stroke="currentColor" opacity=".5" stroke-dasharray="4 4"'),
        line(plot.points, f'stroke="{COLOUR}" stroke-width="2"'),
        dots(plot.others, 'opacity=".2"'),
        dots(plot.marks, f'fill="{COLOUR}"'),
        _text((LEFT + WIDTH) / 2, HEIGHT - 6, plot.x_title, "middle"),
        f'<g transform="rotate(-90)">{y_title}</g>',
    ]
    return _svg("plot", f"{plot.y_title} against {plot.x_title}", WIDTH, HEIGHT, parts)


def bars_svg(bars: Bars) -> str:
    values = [0.0, *(value for _, value in bars.items)]
    scale = (BARS_WIDTH - NAMES_WIDTH - 70) / (max(values) - min(values) or 1.0)
    zero, parts = NAMES_WIDTH - min(values) * scale, []
    for at, (name, value) in enumerate(bars.items):
        y, length = at * BAR_HEIGHT, abs(value) * scale
        left = zero if value > 0 else zero - length
        short = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
        parts += [
            f"<g><title>{escape(name)}</title>{_text(NAMES_WIDTH - 8, y + 15, short, 'end')}</g>",
            f'<rect x="{left:.1f}" y="{y + 4}" width="{length:.1f}" height="14" fill="{COLOUR}"/>',
            _text(left + length + 6, y + 15, figure(value), "start"),
        ]
    return _svg("bars", "Bars", BARS_WIDTH, BAR_HEIGHT * len(bars.items), parts)


def _ticks(values: Sequence[float]) -> list[float]:
    """About five round numbers that enclose the values."""
    low, high = min(values), max(values)
    rough = (high - low or abs(high) or 1.0) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return [step * at for at in range(first, last + 1)]


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(kind: str, label: str, width: int, height: int, parts: list[str]) -> str:
    return (
        f'<svg class="{kind}" role="img" aria-label="{escape(label)}" width="{width}" '
        f'viewBox="0 0 {width} {height}" style="max-width:100%;font-size:12px" '
        'fill="currentColor">'
        f"{''.join(parts)}</svg>"
    )
