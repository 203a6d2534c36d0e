"""The command that gives a stored dataset's columns other types."""

from typing import TYPE_CHECKING, Annotated

import typer

from counterpoise.errors import InputError
from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import AsJson, ConnectionFlags, ReadFlags

if TYPE_CHECKING:
    from counterpoise_service.datasets.schemas import Dataset


def retype_dataset(
    id: Annotated[str, typer.Argument(help="From the list.")],
    place: ConnectionFlags,
    reading: ReadFlags,
    as_json: AsJson = False,
) -> None:
    """Give columns other types, with --type COLUMN=TYPE. They are read the way the file was."""
    from counterpoise.tables import RetypeOptions

    options = reading.options()
    if of_files := options.keys() - RetypeOptions.model_fields.keys():
        raise InputError(f"Only an upload takes `{min(of_files)}`. Upload the file again.")
    if not (types := options.pop("types", None)):
        raise InputError("Name a column and its type, as in --type zip=category.")
    with connected(place) as client:
        found = client.retype(id, types, **options)
    printing.show(found, _columns, as_json)


def _columns(dataset: "Dataset") -> None:
    rows = [(column.name, column.type, column.n_missing) for column in dataset.columns]
    printing.table(dataset.name, ["column", "type", "missing"], rows)
    printing.warn(dataset.warnings)
