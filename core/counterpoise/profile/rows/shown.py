"""Some rows of a table as a person is shown them."""

import json

from counterpoise.profile.results import ShownRow
from counterpoise.tables import Table
from counterpoise.types import Indices

MAX_SHOWN_COLUMNS = 200


def id_column(table: Table) -> str | None:
    return next((column.name for column in table.columns if column.type == "id"), None)


def shown_rows(table: Table, rows: Indices) -> list[ShownRow]:
    """The rows at these positions, with their cells as JSON values."""
    identifier, frame = id_column(table), table.frame[rows]
    ids = [None] * len(rows) if identifier is None else frame[identifier].cast(str).to_list()
    cells = json.loads(frame[:, :MAX_SHOWN_COLUMNS].write_json())
    return [
        ShownRow(row=row, id=id, cells=own)
        for row, id, own in zip(table.row_numbers(rows).tolist(), ids, cells, strict=True)
    ]
