"""The commands that start, feed and read streams."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from counterpoise.wording import counted
from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    DecisionRule,
    ModelReference,
    ReadFlags,
    TableFile,
    Target,
    Threshold,
    column_flag,
    flag,
    given,
    rule,
)
from counterpoise_service.cli.output import Output, format_of, write

if TYPE_CHECKING:
    from counterpoise.monitoring import Drift, Performance
    from counterpoise_service.streams.schemas import Activity, Appended, Moment, Stream

MOST_PERIODS_SHOWN = 14

StreamName = Annotated[str, typer.Argument(help="The stream's name.")]
LabelDelay = Annotated[
    float | None, flag("--label-delay", "How long after an event its label is due; days for dates.")
]
Since = Annotated[str | None, flag("--since", "Only events from this time on.")]
Until = Annotated[str | None, flag("--until", "Only events before this time.")]
FromStream = Annotated[str | None, flag("--stream", "Use what the model answered in this stream.")]
PeriodLength = Annotated[float | None, flag("--period", "The length of a period; days for dates.")]


def list_streams(place: ConnectionFlags, as_json: AsJson = False) -> None:
    """List the streams, newest first."""
    with connected(place) as client:
        found = list(client.streams.list())
    printing.show(found, _show_list, as_json)


def create(
    name: StreamName,
    file: TableFile,
    time: Annotated[str, column_flag("--time", "The column that orders the events.")],
    target: Target,
    place: ConnectionFlags,
    reading: ReadFlags,
    id: Annotated[str | None, column_flag("--id", "The column that identifies an event.")] = None,
    label_delay: LabelDelay = None,
    unlabelled: Annotated[
        str | None, flag("--unlabelled", "unknown, or ordinary if you only hear of the positives.")
    ] = None,
    ordinary: Annotated[
        str | None, flag("--ordinary", "The ordinary class; default: the commonest.")
    ] = None,
    keep_for: Annotated[
        float | None, flag("--keep-for", "Delete events older than this; days for dates.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Start a stream with a file's columns and rows."""
    options = given(
        id=id, label_delay=label_delay, unlabelled=unlabelled, ordinary=ordinary, keep_for=keep_for
    )
    with connected(place) as client:
        dataset = client.upload(file, **reading.options())
        try:
            printing.warn(f"{dataset.name}: {warning}" for warning in dataset.warnings)
            found = client.streams.create(name, dataset, time, target, **options)
        finally:
            # The stream has its own copy, and this one would outlive `keep_for` and erasures.
            client.datasets.delete(dataset)
    printing.show(found, lambda found: _show_list([found]), as_json)


def show(
    name: StreamName, place: ConnectionFlags, since: Since = None, as_json: AsJson = False
) -> None:
    """Print a stream's size, and the events, alerts and labels of its latest periods."""
    with connected(place) as client:
        found, activity = client.streams.get(name), client.streams.activity(name, since=since)
    if as_json:
        printing.show_json(found.model_dump() | {"activity": activity})
    else:
        printing.show(found, partial(_show_stream, activity=activity), as_json)


def append(
    name: StreamName,
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    skip_unknown: Annotated[
        bool, flag("--skip-unknown", "Skip labels whose event the stream lacks.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Add a file's events or, if it has only ids and the target, its labels."""
    with connected(place) as client:
        unknown_ids = "skip" if skip_unknown else None
        found = client.streams.append(name, file, unknown_ids=unknown_ids, **reading.options())
    printing.show(found, _show_appended, as_json)


def score(
    name: StreamName,
    model: ModelReference,
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    output: Output = None,
    threshold: Threshold = None,
    decision: DecisionRule = None,
) -> None:
    """Score a file's events against the stream and record them. The answers go out as CSV."""
    from counterpoise.tables import write_batches

    format, asked = format_of(output, file), given(threshold=threshold, decision=rule(decision))
    with connected(place) as client:
        reply = client.predict(model, file, stream=name, **asked, **reading.options())
    write(write_batches([reply.to_frame()], format), output)
    printing.warn(reply.warnings)


def export(
    name: StreamName,
    place: ConnectionFlags,
    output: Output = None,
    since: Since = None,
    until: Until = None,
) -> None:
    """Write the events with their labels and answers, as CSV unless -o names another format."""
    with connected(place) as client:
        write(
            client.streams.download(name, format_of(output, None), since=since, until=until),
            output,
        )


def snapshot(
    name: StreamName,
    place: ConnectionFlags,
    label_delay: LabelDelay = None,
    since: Since = None,
    until: Until = None,
    as_json: AsJson = False,
) -> None:
    """Make a dataset of the events whose labels are due, and print its id."""
    with connected(place) as client:
        options = given(label_delay=label_delay, since=since, until=until)
        found = client.streams.snapshot(name, **options)
    printing.warn(found.warnings)
    printing.show(found, lambda found: printing.line(found.id), as_json)


def erase(
    name: StreamName,
    value: Annotated[str, typer.Argument(help="The card, patient or event to forget.")],
    column: Annotated[list[str], column_flag("--column", "Where it is named; repeat for more.")],
    place: ConnectionFlags,
) -> None:
    """Delete one entity's events, with their labels and answers."""
    with connected(place) as client:
        found = client.streams.erase(name, column, value)
    printing.warn(found.warnings)
    print(f"Deleted {counted(found.n_events, 'event')}")


def delete(name: StreamName, place: ConnectionFlags) -> None:
    """Delete a stream and all its events. Snapshots and models are kept."""
    with connected(place) as client:
        client.streams.delete(name)
    printing.line(f"Deleted {name}")


def when(moment: "Moment | None") -> str:
    if moment is None or isinstance(moment, float):
        return "-" if moment is None else f"{moment:.15g}"
    return f"{moment:%Y-%m-%d %H:%M}".removesuffix(" 00:00")


def show_periods(found: "Drift | Performance") -> None:
    """The latest periods of figures that come from a stream."""
    from counterpoise_service.streams.schemas import StreamDrift, StreamPerformance

    if isinstance(found, StreamDrift):
        drift = [(when(p.start), p.n_rows, p.psi, ", ".join(p.drifted)) for p in found.periods]
        header = ["from", "events", "stability index", "drifted"]
        printing.table("Latest periods", header, drift[-MOST_PERIODS_SHOWN:])
    elif isinstance(found, StreamPerformance):
        prefix = "alert_" if "alert_recall" in found.metrics else ""
        names = [prefix + name for name in ("precision", "recall", "average_precision")]
        rows = [
            (
                when(p.start),
                p.n_rows,
                p.n_labelled,
                p.n_flagged,
                *(p.metrics[n].value for n in names),
            )
            for p in found.periods[-MOST_PERIODS_SHOWN:]
        ]
        title = f"Latest periods; {found.n_waiting:,} later events are not yet due"
        printing.table(title, ["from", "events", "labelled", "flagged", *names], rows)


def _show_list(found: list["Stream"]) -> None:
    if not found:
        printing.line("There are no streams. Start one with: counterpoise streams create")
    rows = [
        (s.name, s.target, s.n_events, s.n_labelled, when(s.oldest), when(s.newest)) for s in found
    ]
    printing.table("Streams", ["name", "target", "events", "labelled", "from", "to"], rows)


def _show_stream(found: "Stream", activity: "Activity") -> None:
    _show_list([found])
    rows = [
        (when(p.start), p.n_events, p.n_answered, p.n_flagged, p.n_labelled, p.n_positive)
        for p in activity.periods[-MOST_PERIODS_SHOWN:]
    ]
    header = ["from", "events", "answered", "flagged", "labelled", "positive"]
    printing.table("Latest periods", header, rows)


def _show_appended(found: "Appended") -> None:
    printing.warn(found.warnings)
    counts = {
        "known already": found.n_known,
        "labelled": found.n_labelled,
        "corrected": found.n_corrected,
        "skipped": found.n_skipped,
    }
    others = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    printing.line(f"Added {counted(found.n_added, 'event')}{others}")
