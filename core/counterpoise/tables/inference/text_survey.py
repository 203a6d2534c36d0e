"""What text holds: missing values, booleans, numbers, dates, durations or words."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np
import polars as pl

from counterpoise.tables.cells import dates, durations, numerals, zones
from counterpoise.tables.cells.parsing import spells_missing
from counterpoise.tables.features.words import UNSPACED
from counterpoise.tables.inference.column_stats import MOST_STRAY_SHARE, MOST_STRAYS
from counterpoise.tables.inference.distinct_cells import DistinctCells
from counterpoise.tables.inference.placeholders import is_round_day, is_round_number
from counterpoise.types import Floats, Mask

_WORD = rf"[{UNSPACED}]|[^\s{UNSPACED}]+"
# A column's words are counted in this many of a batch's distinct cells.
_COUNTED_CELLS = 2000


def add_text(distinct: DistinctCells, missing: list[str]) -> None:
    is_missing = spells_missing(distinct.cells, missing).to_numpy()
    missing_words = distinct.where(is_missing)
    for at, cell, count in zip(
        missing_words.column, missing_words.cells, missing_words.count.tolist(), strict=True
    ):
        distinct.evidence[at].missing_words[cell] += count
    rest = distinct.where(~is_missing)
    _sketch(rest)
    rest = rest.where(np.array([not seen.is_words for seen in rest.evidence])[rest.column])
    for pattern, add in (
        ("^(?i:true|false)$", _add_truths),
        (numerals.LOOKS_LIKE_NUMBER, _add_numerals),
        (dates.LOOKS_LIKE_DATE, _add_dates),
        (durations.LOOKS_LIKE_DURATION, _add_durations),
    ):
        if (is_read := rest.matching(pattern)).any():
            is_read = is_read.copy()
            is_read[is_read] = add(rest.where(is_read))
            rest = rest.where(~is_read)
    rest.tally(np.ones(len(rest), dtype=bool), attrgetter("strays"))
    for seen, part, _ in rest.by_column():
        if len(seen.stray_words) <= MOST_STRAYS:
            n_words = min(part.stop - part.start, MOST_STRAYS + 1)
            seen.stray_words.update(rest.cells.slice(part.start, n_words).to_list())
        is_common = seen.strays.count > MOST_STRAY_SHARE * seen.n_present
        seen.is_words = is_common and len(seen.stray_words) > MOST_STRAYS


def _sketch(distinct: DistinctCells) -> None:
    hashes = distinct.cells.hash().to_numpy()
    ranks = np.arange(len(distinct)) - np.searchsorted(distinct.column, distinct.column)
    some = distinct.where(ranks < _COUNTED_CELLS)
    n_words = some.cells.str.count_matches(_WORD).to_numpy()
    for (seen, part, total), (_, counted, _) in zip(
        distinct.by_column(), some.by_column(), strict=True
    ):
        seen.sketch(hashes[part], total)
        seen.n_words += int(n_words[counted].sum()) * total // (counted.stop - counted.start)


def _add_truths(found: DistinctCells) -> Mask:
    for seen, _, total in found.by_column():
        seen.n_truths += total
    return np.ones(len(found), dtype=bool)


def _add_readings(found: DistinctCells, first: Floats, second: Floats, kind: str) -> Mask:
    """Returns which cells have any reading."""
    has_first, has_second = ~np.isnan(first), ~np.isnan(second)
    for seen, _, total in found.where(has_first | has_second).by_column():
        getattr(seen, kind).count += total
    found.tally(has_first & ~has_second, attrgetter(f"{kind}.first_only"))
    found.tally(has_second & ~has_first, attrgetter(f"{kind}.second_only"))
    found.tally(has_first & has_second & (first != second), attrgetter(f"{kind}.ambiguous"))
    return has_first | has_second


def _add_extremes(
    found: DistinctCells, values: Floats, mask: Mask, key: str, is_round: Callable[[float], bool]
) -> None:
    mask = mask & np.isfinite(values)
    found, values = found.where(mask), values[mask]
    for seen, part, _ in found.by_column():
        own = values[part]
        seen.extremes[key].add(own, float(own.min()), float(own.max()), is_round, found.count[part])


def _add_numerals(found: DistinctCells) -> Mask:
    point, comma = (values.to_numpy() for values in numerals.readings(found.cells))
    is_number = _add_readings(found, point, comma, "numbers")
    values = np.where(np.isnan(point), comma, point)
    is_ambiguous = (point < comma) | (point > comma)
    _add_extremes(found, values, ~is_ambiguous, "", is_round_number)
    _add_extremes(found, point, is_ambiguous, ".", is_round_number)
    _add_extremes(found, comma, is_ambiguous, ",", is_round_number)

    found, values = found.where(is_number), values[is_number]
    found.tally(found.matching(numerals.LIMIT), attrgetter("limits"))
    for seen, part, _ in found.by_column():
        seen.counts_rows = False
        if seen.may_be_epoch and seen.usual_size is None:
            seen.usual_size = float(np.median(np.abs(values[part])))
    for seen, _, total in found.where(np.isinf(values)).by_column():
        seen.n_infinite += total
    for seen in found.having(values > np.floor(values)):
        seen.is_whole = False
    text = numerals.narrowed(found.cells)
    for flag, mask in {
        "has_codes": numerals.is_code(text),
        "has_comma": text.str.contains(",", literal=True),
        "has_point_groups": text.str.contains(numerals.HAS_POINT_GROUP),
        "has_fraction": text.str.contains(numerals.HAS_FRACTION),
    }.items():
        for seen in found.having(mask.to_numpy()):
            setattr(seen, flag, True)
    return is_number


def _add_dates(found: DistinctCells) -> Mask:
    day, month, *flags = dates.readings(found.cells)
    first, second = (times.dt.epoch("d").cast(pl.Float64).to_numpy() for times in (day, month))
    is_date = _add_readings(found, first, second, "moments")
    has_time, has_zone, has_century = (flag.fill_null(False).to_numpy() & is_date for flag in flags)
    _add_extremes(
        found, np.where(np.isnan(first), second, first), has_century, "days", is_round_day
    )
    for seen in found.having(has_time):
        seen.has_time = True
    if (is_short := is_date & ~has_century).any():
        found.tally(is_short, attrgetter("short_dates"))
        years = day.fill_null(month).dt.year().to_numpy()[is_short].astype(int) % 100
        for seen, part, _ in found.where(is_short).by_column():
            seen.short_years.update(np.unique(years[part]).tolist())
    if has_zone.any():
        zoned = found.where(has_zone)
        minutes = zones.offsets_in(zoned.cells).dt.total_minutes().to_numpy()
        for seen, part, _ in zoned.by_column():
            seen.offsets.update(minutes[part].tolist())
    return is_date


def _add_durations(found: DistinctCells) -> Mask:
    is_duration = durations.seconds(found.cells, "hours").is_not_null().to_numpy()
    # A lone 5m or 3D is a duration only beside cells that can be nothing else.
    for seen in found.having(is_duration & found.matching(durations.UNMISTAKABLE)):
        seen.has_durations = True
    is_duration = (
        is_duration & np.array([seen.has_durations for seen in found.evidence])[found.column]
    )
    found.tally(is_duration, attrgetter("durations"))
    for seen in found.having(found.matching(durations.LONG_PAIR)):
        seen.has_long_pairs = True
    for seen in found.having(found.matching(durations.TRIPLE)):
        seen.has_triples = True
    return is_duration
