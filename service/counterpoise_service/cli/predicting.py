"""The command that scores a file. The model comes to the file, so no row is copied or stored."""

from collections.abc import Iterator
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from counterpoise.errors import CounterpoiseError, InputError
from counterpoise.wording import counted
from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import (
    AsJson,
    ConnectionFlags,
    DecisionRule,
    ModelReference,
    Per,
    ReadFlags,
    TableFile,
    Threshold,
    column_flag,
    flag,
    given,
    rule,
)
from counterpoise_service.cli.output import Output, format_of, write

if TYPE_CHECKING:
    import polars as pl

    from counterpoise.batches import BatchReport
    from counterpoise.tables import OutputFormat
    from counterpoise_service.predictions.schemas import Prediction

MOST_BAD_ROWS_SHOWN = 10
# The file is streamed and not stored, so it may be far larger than an upload.
MAX_FILE_BYTES = 1 << 40


def predict(
    model: ModelReference,
    file: TableFile,
    place: ConnectionFlags,
    reading: ReadFlags,
    output: Output = None,
    keep: Annotated[
        list[str] | None, column_flag("--keep", "Copy this column into the result.")
    ] = None,
    threshold: Threshold = None,
    decision: DecisionRule = None,
    level: Annotated[
        float | None, flag("--level", "Regression: give the probability of passing this value.")
    ] = None,
    reasons: Annotated[
        int | None, flag("--reasons", "Add up to this many reasons to each flagged row.")
    ] = None,
    only_flagged: Annotated[bool, flag("--only-flagged", "Write only the flagged rows.")] = False,
    top: Annotated[int | None, flag("--top", "Write only so many of the riskiest rows.")] = None,
    per: Per = None,
    period: Annotated[
        str | None, flag("--period", "For a date in --per: hour, day, week or month.")
    ] = None,
    by: Annotated[str | None, flag("--by", "Rank the top by risk or by expected_loss.")] = None,
    amount: Annotated[
        str | None, column_flag("--amount", "Rank the top by the risk times this column.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score a file's rows, in their order. They go to standard output as CSV unless -o is given."""
    from counterpoise.scoring.capacity import Selection
    from counterpoise_service.errors.problems import validated

    ranking = given(n=top, per=per, period=period, by=by, amount=amount)
    if ranking and top is None:
        raise InputError("--per, --period, --by and --amount say how to choose the --top rows.")
    chosen = given(only_flagged=only_flagged, top=ranking or None, reasons=reasons)
    selection = validated(Selection, chosen)
    format: OutputFormat = "json" if as_json and not output else format_of(output, file)
    with connected(place) as client:
        try:
            content = client.models.export(model)
        except CounterpoiseError as error:
            if (
                keep
                or top
                or only_flagged
                or getattr(error, "status", None) != HTTPStatus.FORBIDDEN
            ):
                raise
            # A key that may only predict cannot fetch the model, so the file goes to the server.
            asked = given(
                threshold=threshold, decision=rule(decision), level=level, reasons=reasons
            )
            _write_reply(client.predict(model, file, **asked, **reading.options()), format, output)
            return
    from counterpoise.batches import Batch
    from counterpoise.scoring import Model
    from counterpoise.tables import Limits, ReadOptions, open_cells, write_batches
    from counterpoise_service.predictions.rules import resolved
    from counterpoise_service.predictions.schemas import DecisionOptions

    loaded, options = Model.from_bytes(content), validated(ReadOptions, reading.options())
    deciding = validated(DecisionOptions, {"threshold": threshold, "level": level})
    policy = resolved(loaded, deciding.rule(rule(decision)), level)
    limits = Limits(max_bytes=MAX_FILE_BYTES)
    with open_cells(file, options, limits, loaded.columns) as cells:
        batch = Batch(loaded, cells.names, keep or (), policy, selection)
        frames = batch.score(lambda: cells.batches(as_written=batch.kept))
        write(write_batches(_counted(frames, batch.report) if output else frames, format), output)
    report = batch.report
    report.warnings[:0] = cells.warnings
    if as_json and output:
        printing.show_json(report)
        return
    bad_rows = [row.error for row in report.bad_rows[:MOST_BAD_ROWS_SHOWN]]
    printing.warn([*bad_rows, *report.warnings, *(report.drift.findings if report.drift else ())])
    if output:
        flagged = ""
        if policy and policy.threshold is not None:
            flagged = f"; {report.n_flagged:,} flagged at the threshold {policy.threshold:.4g}"
        part = f"{report.n_returned:,} of " if top or only_flagged else ""
        printing.note(f"Wrote {part}{counted(report.n_rows, 'row')} to {output}{flagged}")


def _write_reply(reply: "Prediction", format: "OutputFormat", output: Path | None) -> None:
    from counterpoise.tables import write_batches

    write(write_batches([frame := reply.to_frame()], format), output)
    printing.warn(reply.warnings)
    if output:
        printing.note(f"Wrote {counted(frame.height, 'row')} to {output}")


def _counted(frames: Iterator["pl.DataFrame"], report: "BatchReport") -> Iterator["pl.DataFrame"]:
    """A file's length in rows is known only at its end, so the bar has a count and no share."""
    from counterpoise_service.client.progress import progress_bar

    with progress_bar() as show:
        for frame in frames:
            show(None, f"{report.n_rows:,} rows scored")
            yield frame
