"""The flags that ask for history."""

from dataclasses import dataclass
from typing import Annotated, Any

from counterpoise_service.cli.options import column_flag, flag, given


@dataclass
class History:
    """What a model reads of earlier rows. Any of these flags turns history on."""

    history: Annotated[
        bool, flag("--history", "Learn from each card's, machine's or patient's earlier rows.")
    ] = False
    entities: Annotated[
        list[str] | None, column_flag("--entity", "History: a column whose values come back.")
    ] = None
    links: Annotated[
        list[str] | None,
        flag("--link", "History: two columns of one kind of thing.", metavar="COLUMN,COLUMN"),
    ] = None
    label_delay: Annotated[
        float | None, flag("--label-delay", "History: when a label is known; days for dates.")
    ] = None
    windows: Annotated[
        list[float] | None, flag("--window", "History: how far to look back; days for dates.")
    ] = None

    def request(self) -> dict[str, Any] | None:
        links = [link.split(",") for link in self.links] if self.links else None
        fields = given(
            entities=self.entities or None,
            links=links,
            label_delay=self.label_delay,
            windows=self.windows or None,
        )
        return fields if fields or self.history else None
