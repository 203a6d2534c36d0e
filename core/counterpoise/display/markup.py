"""Sections as HTML. Every piece of text is escaped here, and nowhere is there a script."""

import re
from collections.abc import Sequence
from html import escape

from counterpoise.display.blocks import Bars, Block, Grid, Plot, Section, has_content
from counterpoise.display.charts import STYLESHEET, Element, draw
from counterpoise.wording import cell_text

# Sentences set the names of options in backticks.
_OPTION = re.compile(r"(?<!\S)`([\w.]+)`")
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }}
body {{ max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }}
section {{ margin: 1rem 0; padding: 0 1rem 1rem; border: 1px solid #8884; border-radius: 12px; }}
h2 {{ font-size: 1.1rem; break-after: avoid; }}
table {{ border-collapse: collapse; margin: .5rem 0; font-variant-numeric: tabular-nums; }}
th, td {{ padding: .25rem .6rem; border-bottom: 1px solid #8883; vertical-align: top; }}
</style></head>
<body><h1>{title}</h1><p>{lead}</p>
{sections}
</body></html>
"""


def page_html(title: str, lead: str, sections: Sequence[Section]) -> str:
    """A whole document, which loads nothing from anywhere."""
    return _PAGE.format(title=escape(title), lead=escape(lead), sections=sections_html(sections))


def sections_html(sections: Sequence[Section]) -> str:
    style = f"<style>{STYLESHEET.read_text(encoding='utf-8')}</style>"
    return style + "\n".join(
        f'<section aria-label="{escape(each.title)}"><h2>{escape(each.title)}</h2>'
        + (f"<p>{escape(each.lead)}</p>" if each.lead else "")
        + "".join(_block(block) for block in each.blocks if has_content(block))
        + "</section>"
        for each in sections
        if not each.is_empty
    )


def _block(block: Block) -> str:
    match block:
        case Grid():
            return _table(block)
        case Plot():
            return f'<div style="display:inline-block;max-width:100%">{_html(draw(block))}</div>'
        case Bars():
            return f'<div style="max-width:44rem;margin:1em 0">{_html(draw(block))}</div>'
    items = (_OPTION.sub(r"<code>\1</code>", escape(text)) for text in block.texts)
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>"


def _html(node: Element | str) -> str:
    if isinstance(node, str):
        return escape(node)
    attributes = "".join(f' {name}="{escape(str(at))}"' for name, at in node.attributes.items())
    return f"<{node.tag}{attributes}>{''.join(map(_html, node.children))}</{node.tag}>"


def _table(grid: Grid) -> str:
    columns = zip(*grid.rows, strict=True)
    sides = ["left" if any(isinstance(cell, str) for cell in c) else "right" for c in columns]

    def row(tag: str, cells: Sequence[object]) -> str:
        return "".join(
            f'<{tag} style="text-align:{side}">{escape(cell_text(cell))}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )

    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in grid.rows)
    table = f"<table><thead><tr>{row('th', grid.header)}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div style="overflow-x:auto">{table}</div>'
