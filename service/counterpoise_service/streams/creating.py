"""Start a stream from a dataset. It is first encoded onto disk, to keep its transaction short."""

import pickle
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise.errors import TableError
from counterpoise.tables import Table
from counterpoise.wording import quoted
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import utc_now
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.errors import ConflictError
from counterpoise_service.streams.chunks import EVENT, POSITION, TIME, encoded
from counterpoise_service.streams.events import id_texts, read_events, typed
from counterpoise_service.streams.layout import StreamLayout
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.schemas import Stream, StreamRequest
from counterpoise_service.streams.store import OpenStream, StreamKey, described


def stage_stream(
    database: Database, request: StreamRequest, scratch_dir: Path
) -> Callable[[Session], Stream]:
    """Read the dataset, and return what stores the stream."""
    with database.read() as session:
        _refuse_taken(session, request.name)
    dataset = StoredDataset(database, request.dataset_id)
    first_rows = Table(next(dataset.frames()), dataset.columns)
    layout = StreamLayout.of(request, first_rows, dataset.outline([request.target]))
    if layout.id is not None:
        _refuse_repeats(layout, dataset.outline([layout.id]))
    staged, n_parts, n_rows, n_labelled = tempfile.TemporaryFile(dir=scratch_dir), 0, 0, 0  # noqa: SIM115
    for frame in dataset.frames():
        events = read_events(layout, frame, needed=(), first_row=n_rows + 1)
        positions, labels = np.arange(len(frame)) + n_rows + 1, events.cells[layout.target]
        own = {POSITION: positions, EVENT: positions, TIME: events.times}
        entries = events.cells.hstack(pl.DataFrame(own))
        summaries = zip(positions.tolist(), events.times.tolist(), labels.to_list(), strict=True)
        by_id = dict(zip(events.ids, summaries, strict=True)) if events.ids else {}
        pickle.dump((list(encoded(entries)), by_id), staged)
        n_parts, n_rows = n_parts + 1, n_rows + len(frame)
        n_labelled += len(labels) - labels.null_count()

    def save(session: Session) -> Stream:
        _refuse_taken(session, request.name)
        now = utc_now()
        row = StreamRow(
            name=request.name,
            dataset_id=request.dataset_id,
            layout=layout.model_dump(mode="json"),
            head=n_rows,
            n_events=n_rows,
            n_labelled=n_labelled,
            last_event_at=now,
            last_label_at=now if n_labelled else None,
        )
        session.add(row)
        session.flush()
        stream = OpenStream(session, StreamKey.of(row))
        with staged:
            staged.seek(0)
            for _ in range(n_parts):
                chunks, by_id = pickle.load(staged)
                for chunk in chunks:
                    stream.chunks.insert(chunk)
                stream.ids.add(by_id)
        row.oldest, row.newest = stream.chunks.extent()
        return described(row)

    return save


def _refuse_taken(session: Session, name: str) -> None:
    if session.scalar(select(StreamRow.id).filter_by(name=name)):
        raise ConflictError(f"There is a stream {name!r} already. Append to it, or delete it.")


def _refuse_repeats(layout: StreamLayout, table: Table) -> None:
    (cells,) = table.frame
    ids = typed(cells, table.column(cells.name), layout.storage[cells.name])
    ids = ids if ids.dtype.is_integer() else pl.Series(id_texts(ids)).replace("", None)
    if (is_repeat := ~ids.is_first_distinct() & ids.is_not_null()).any():
        row = is_repeat.arg_true()[0]
        raise TableError(
            f"Rows {(ids == ids[row]).arg_true()[0] + 1} and {row + 1} both have the "
            f"{cells.name!r} {quoted(ids[row])}. `id` must name a column that is different for "
            "every event."
        )
