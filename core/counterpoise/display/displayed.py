"""How a result shows itself at a prompt and in a notebook."""

from typing import TYPE_CHECKING

from pydantic import BaseModel

from counterpoise.display.blocks import Section
from counterpoise.display.markup import sections_html

if TYPE_CHECKING:
    import polars as pl

SENTENCES_SHOWN = 2


class Displayed(BaseModel):
    """A result that prints as a few lines, and shows as tables and plots in Jupyter."""

    def summary(self) -> list[str]:
        """The few lines that it prints as."""
        raise NotImplementedError

    def sections(self) -> list[Section]:
        raise NotImplementedError

    def to_frame(self) -> "pl.DataFrame":
        """Its main figures as a Polars frame."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return sections_html(self.sections())


def brief(findings: list[str], warnings: list[str]) -> list[str]:
    """The first findings and warnings, for a `summary`."""
    lines = []
    for name, marker, texts in (("findings", "-", findings), ("warnings", "!", warnings)):
        lines += [f"{marker} {text}" for text in texts[:SENTENCES_SHOWN]]
        if len(texts) > SENTENCES_SHOWN:
            lines.append(f"{marker} ({len(texts) - SENTENCES_SHOWN} more in .{name})")
    return lines
