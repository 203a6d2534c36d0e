"""The command that runs one round of labelling."""

from functools import partial
from pathlib import Path
from typing import Annotated

from counterpoise.errors import InputError
from counterpoise.wording import counted
from counterpoise_service.cli import printing, reports
from counterpoise_service.cli.connecting import connected, uploaded
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    Ignore,
    ReadFlags,
    Seed,
    TableFile,
    column_flag,
    flag,
    given,
)
from counterpoise_service.cli.output import format_of, write

file_flag = partial(flag, dir_okay=False, metavar="FILE")


def label(
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    target: Annotated[
        str, column_flag("--target", "The column of labels, if the table has one yet.", "-t")
    ] = "label",
    labels: Annotated[
        list[Path] | None,
        flag("--labels", "A sheet that you filled in, or a folder of them.", exists=True),
    ] = None,
    output: Annotated[
        Path | None, file_flag("--output", "Write the rows to this new sheet, to fill in.", "-o")
    ] = None,
    labelled: Annotated[
        Path | None, file_flag("--labelled", "Write the whole table with its labels, to train on.")
    ] = None,
    top: Annotated[int | None, flag("--top", "Rows to list; default: 20.")] = None,
    random_share: Annotated[
        float | None, flag("--random-share", "The share to draw at random; default: 0.2.")
    ] = None,
    ignore: Ignore = None,
    seed: Seed = None,
    as_json: AsJson = False,
) -> None:
    """List the rows of a mostly unlabelled table that are most worth labelling next."""
    sheets = [sheet for path in labels or () for sheet in _sheets_at(path)]
    sheet_format, table_format = format_of(output, file), format_of(labelled, file)
    if output and output.exists():
        raise InputError(f"{str(output)!r} exists, and may hold labels. Choose a new name.")
    if labelled and labelled.resolve() in [path.resolve() for path in [*sheets, output] if path]:
        raise InputError("--labelled would overwrite a sheet. Choose another name.")
    options = given(top=top, random_share=random_share, ignore=ignore, seed=seed)
    with connected(place, "labelling") as client:
        with uploaded(client, file, reading) as dataset:
            found = client.rows_to_label(
                dataset, target, labels=sheets, save=labelled is not None, **options
            )
        if found.dataset_id:
            try:
                write(client.download(found.dataset_id, table_format), labelled)
            finally:
                client.datasets.delete(found.dataset_id)
            found.dataset_id = None
            printing.note(
                f"Wrote the table with {counted(sum(found.counts), 'label')} to {labelled}"
            )
    if output:
        from counterpoise.tables import write_batches

        write(write_batches([found.to_frame()], sheet_format), output)
        printing.note(f"Fill in {target!r} in {output}, and pass it back with --labels.")
    printing.show(found, reports.labelling, as_json)


def _sheets_at(path: Path) -> list[Path]:
    """A folder's files, the latest last, without the lock files that spreadsheets leave."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.iterdir() if file.is_file() and file.name[0] not in ".~")
    return sorted(files, key=lambda file: file.stat().st_mtime)
