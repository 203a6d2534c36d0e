"""Resample a typed table into a new one that says where each row came from."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.decision import fit_relevance
from counterpoise.errors import InputError
from counterpoise.neighbors import as_dense
from counterpoise.notices import Notice
from counterpoise.sampling.base import BaseSampler
from counterpoise.sampling.inputs.columns import EncodedColumn, read_feature
from counterpoise.sampling.inputs.frames import FrameInput, identifier_warning, with_new_values
from counterpoise.sampling.rows import ORIGINS, SamplerOutput
from counterpoise.sampling.specs import Histogram, ResampleReport
from counterpoise.sampling.synthesis import round_at_random
from counterpoise.tables import (
    PROVENANCE,
    ClassTarget,
    Column,
    Encoder,
    NumberTarget,
    Table,
    class_target,
    infer_task,
    number_target,
)
from counterpoise.tables.cells import zones
from counterpoise.tables.cells.parsing import parse
from counterpoise.types import Floats, Indices, Task, class_key
from counterpoise.wording import listed

N_BINS = 40


@dataclass(frozen=True)
class Resampled:
    """The result of `resample_table`.

    Attributes
    ----------
    table : Table
        The resampled rows.
    report : ResampleReport
        The sizes of the classes before and after, and the warnings.
    resampler : str
        The resampler's name in the catalogue.
    """

    table: Table
    report: ResampleReport
    resampler: str


def resample_table(
    table: Table,
    target: str,
    resampler: BaseSampler,
    *,
    task: Task | None = None,
    carried: Collection[str] = (),
) -> Resampled:
    """Resample `table`, adding the columns `_origin`, `_parent` and `_partner`.

    A new row takes its parent's identifiers, free text and `carried` columns.

    Parameters
    ----------
    table : Table
    target : str
        The column of classes or numbers. Rows without a value in it are left out.
    resampler : BaseSampler
    task : {"classification", "regression"}, optional
        Needed only to override what the resampler and the column imply.
    carried : collection of str
        Columns that play no part in distances.

    Returns
    -------
    Resampled

    Examples
    --------
    >>> from counterpoise.sampling import RandomOver, resample_table
    >>> from counterpoise.tables import as_table
    >>> table = as_table({"amount": [1.5, 2.5, 3.5, 9.5], "fraud": ["no", "no", "no", "yes"]})
    >>> resampled = resample_table(table, "fraud", RandomOver())
    >>> resampled.report.after
    {'no': 3, 'yes': 3}
    >>> resampled.table.frame["_parent"].to_list()
    [1, 2, 3, 4, 4, 4]
    """
    tasks = resampler.declaration.tasks
    task = task or (tasks[0] if len(tasks) == 1 else infer_task(table, target)[0])
    found = read_target(table, target, task)
    known = table if len(found.rows) == table.n_rows else table.with_frame(table.frame[found.rows])
    left_out = {table.column(name).name for name in (target, *carried)}
    used = [c for c in known.columns if c.name not in left_out and c.n_missing < known.n_rows]
    used = used if resampler.reads_cells else []
    source = _read(known, used)
    labels = found.classes if isinstance(found, ClassTarget) else []
    outcome = resampler.run(source, found.y, labels)

    frame, y = source.rebuild(outcome), outcome.targets(found.y)
    frame = frame.with_columns(
        _as_text(frame[c.name], source.frame[c.name], known.frame[c.name], c, outcome)
        for c in used
        if _is_spelt(known, c)
    )
    warnings = [*found.warnings, *resampler.warnings_]
    texts = [c.name for c in used if c.type == "text" and not c.mostly]
    if texts and outcome.has_synthetic:
        warnings.append(
            Notice(
                "text_not_blended",
                f"Free text is not blended; a new row has its parent's: {listed(texts)}.",
                columns=texts,
            )
        )
    histogram = None
    if labels:
        names = [class_key(label) for label in labels]
        before, after = (
            dict(zip(names, np.bincount(codes).tolist(), strict=True)) for codes in (found.y, y)
        )
    else:
        frame = frame.with_columns(_new_targets(known.frame[target], found.y, y, outcome))
        relevance = fit_relevance(found.y, getattr(resampler.checked(), "relevance", None))
        before, after = (
            {"ordinary": int(np.sum(~is_rare)), "rare": int(np.sum(is_rare))}
            for is_rare in map(relevance.is_rare, (found.y, y))
        )
        both = np.concatenate([found.y, y])
        edges = np.linspace(both.min(), both.max(), N_BINS + 1)
        histogram = Histogram(
            bin_edges=edges.tolist(),
            before=np.histogram(found.y, edges)[0].tolist(),
            after=np.histogram(y, edges)[0].tolist(),
            rare_ranges=relevance.rare_ranges(),
        )
    numbers = found.rows + 1
    report = ResampleReport(
        before=before,
        after=after,
        withheld=numbers[outcome.withheld].tolist(),
        warnings=warnings,
        histogram=histogram,
    )
    made = table.with_frame(frame.hstack(_provenance(outcome, numbers)))
    return Resampled(made, report, resampler.declaration.name)


def read_target(table: Table, target: str, task: Task) -> ClassTarget | NumberTarget:
    """Read the column to resample by, and refuse a table that was resampled before.

    Parameters
    ----------
    table : Table
    target : str
    task : {"classification", "regression"}

    Returns
    -------
    ClassTarget or NumberTarget
        The `rows` that have a value, and their class codes or numbers as `y`.
    """
    if table.provenance:
        raise InputError(
            f"The table has the columns {listed(table.provenance)}, so it is resampled already. "
            "Resample its source; to clean after oversampling, give the cleaner an 'oversampler'."
        )
    if taken := [column.name for column in table.columns if column.name in PROVENANCE]:
        raise InputError(f"Resampling adds a column {taken[0]!r}. Rename the table's own.")
    return (class_target if task == "classification" else number_target)(table, target)


def _read(table: Table, used: list[Column]) -> FrameInput:
    """Numbers, times and booleans by their values; categories and text as training encodes them."""
    spelt = (column for column in used if _is_spelt(table, column))
    frame = table.frame.with_columns(_values(table.frame[c.name], c) for c in spelt)
    place = {name: position for position, name in enumerate(frame.columns)}
    features, worded, identifiers = {}, [], []
    for column in used:
        if column.type == "id":
            identifiers.append(column.name)
        elif column.type in ("category", "text") and not column.mostly:
            worded.append(column)
        else:
            features[place[column.name]] = read_feature(frame[column.name])
    extra, warnings = None, list[str]()
    if worded:
        part = Table(pl.DataFrame([frame[column.name] for column in worded]), worded)
        try:
            encoder = Encoder.fit(part)
        except InputError as nothing_usable:
            warnings.append(Notice("words_unusable", str(nothing_usable)))
        else:
            X, is_extra = encoder.transform(part.frame), np.ones(encoder.n_features, dtype=bool)
            for at in encoder.categorical:
                position = place[encoder.columns[encoder.sources[at]].name]
                features[position] = EncodedColumn("category", as_dense(X[:, [at]])[:, 0])
                is_extra[at] = False
            extra, warnings = X[:, is_extra] if is_extra.any() else None, list(encoder.warnings)
    if identifiers:
        warnings.append(identifier_warning(identifiers))
    if strays := [column.name for column in used if column.mostly]:
        warnings.append(
            Notice(
                "strays_as_missing",
                f"Stray words among numbers or dates count as missing: {listed(strays)}.",
                columns=strays,
            )
        )
    return FrameInput(frame, dict(sorted(features.items())), extra, warnings)


def _is_spelt(table: Table, column: Column) -> bool:
    """Whether a few stray words, or offsets from UTC, keep a column's values as text."""
    return column.holds in ("number", "datetime") and table.frame[column.name].dtype == pl.String


def _values(text: pl.Series, column: Column) -> pl.Series:
    values = parse(text, "number" if column.holds == "number" else "datetime", column)[0]
    values = values.alias(column.name)
    if column.zone:
        return values
    whole = values.cast(pl.Int64 if values.dtype.is_numeric() else pl.Date, strict=False)
    return whole if whole.cast(values.dtype).eq_missing(values).all() else values


def _as_text(
    new: pl.Series, old: pl.Series, text: pl.Series, column: Column, outcome: SamplerOutput
) -> pl.Series:
    """The reverse of `_values`. A row that has its parent's value has its spelling too."""
    made = new.dt.to_string("%F %T%.f") if new.dtype == pl.Datetime else new.cast(pl.String)
    if column.zone:
        made = zones.local_text(new, zones.local_offsets(text[outcome.parent], new, column.zone))
    if new.dtype.is_float() and column.decimal == ",":
        made = made.str.replace(".", ",", literal=True)
    return text[outcome.parent].zip_with(new.eq_missing(old[outcome.parent]), made)


def _new_targets(
    cells: pl.Series, before: NDArray[Any], after: Floats, outcome: SamplerOutput
) -> pl.Series:
    values = after[len(outcome.kept) :]
    if cells.dtype.is_integer():
        values = round_at_random(values, np.random.default_rng(len(values)))
    return with_new_values(cells, EncodedColumn("number", before), values, outcome)


def _provenance(outcome: SamplerOutput, numbers: Indices) -> list[pl.Series]:
    origin, parent, partner = PROVENANCE
    return [
        pl.Series(origin, ORIGINS).gather(outcome.origin),
        pl.Series(parent, numbers[outcome.parent]),
        pl.Series(partner, numbers[outcome.partner]).set(pl.Series(outcome.partner < 0), None),
    ]
