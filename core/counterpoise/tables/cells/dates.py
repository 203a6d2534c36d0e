"""Dates as people write them. Each spelling is rewritten as ISO 8601, then parsed."""

import polars as pl

from counterpoise.tables.cells import zones
from counterpoise.tables.table import Column

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {"sept": "9"} | {
    spelling: str(number)
    for number, name in enumerate(MONTH_NAMES, 1)
    for spelling in (name, name[:3])
}
_MONTH = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
    rf"(?<a>[0-9]{{1,4}}|{_MONTH})(?:st|nd|rd|th)?(?<mark>[-/.]|\.? +)"
    rf"(?<b>[0-9]{{1,2}}|{_MONTH})(?:st|nd|rd|th)?(?:[-/.]|[.,]? +)(?<c>[0-9]{{4}}|[0-9]{{1,2}})"
    r"(?:(?:t|,? +)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})"
    r"(?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]{1,9}))?)?\s*(?<half>am|pm)?"
    r" *(?<zone>(?:z|utc|gmt)?(?:[+-][0-9]{2}:?(?:[0-9]{2})?)?))?$"
)
# Matches every date and few other things, at a fraction of the cost.
LOOKS_LIKE_DATE = (
    r"^[A-Za-z0-9,. ]+[-/. ][A-Za-z0-9]+[,.]?[-/. ] *[0-9]{1,4}(?:[Tt, ][ -~]+)?$|^[0-9]{8}T"
)
_ISO_FORMATS = {10: "%Y-%m-%d", 19: "%Y-%m-%d %H:%M:%S"}
_COMPACT = r"^([0-9]{4})([01][0-9])([0-3][0-9])"
# Where the upload showed nothing better, two-digit years end here, as in POSIX.
_LAST_YEAR = 2068

# How many of each unit make a second.
EPOCH_UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# Seconds since 1970 at which a count is taken for a date: from 1973 to 2103, or as far before.
EPOCH_SECONDS = (1e8, 4.2e9)
# A spreadsheet's day numbers: that of 1970, and those that are taken for dates, 1968 to 2119.
SERIAL_1970, SERIALS = 25_569, (25_000, 80_000)
# The years 1 to 9999.
FIRST_SECOND, LAST_SECOND = -62_135_596_800, 253_402_300_799


def readings(text: pl.Series, last_year: int | None = None) -> pl.DataFrame:
    """Each stripped cell's time on its own clock if the `day` comes first, and if the `month` does.

    The other columns say whether it `has_time` of day, `has_zone`, and `has_century`.
    """
    if (iso := _plain_iso(text)) is not None:
        flags = {"has_time": text.str.len_bytes() > 10, "has_zone": False, "has_century": True}
        return pl.DataFrame({"day": iso, "month": iso, **flags})
    parts = (
        text.str.replace(rf"{_COMPACT}(?:\.0)?$", "${1}-${2}-${3}")
        .str.replace(
            rf"{_COMPACT}T?([0-9]{{2}})([0-9]{{2}})([0-9]{{2}})(Z?)$",
            "${1}-${2}-${3} ${4}:${5}:${6}${7}",
        )
        .str.replace(r"^[0-9]{4}-[01][0-9]$", "${0}-01")
        .str.to_lowercase()
        .str.extract_groups(_DATE)
        .struct.unnest()
    )
    a, b, c = pl.col("a"), pl.col("b"), pl.col("c")
    year_first = a.str.contains("^[0-9]{4}$")
    month_leads, month_follows = a.str.contains("^[a-z]"), b.str.contains("^[a-z]")
    # With points, 1.2.3 is a version, and 01.02.2024 has the day first wherever it is written.
    dotted = pl.col("mark").str.starts_with(".")
    is_date = (
        (year_first | (c.str.len_bytes() > 1))
        & (month_leads | month_follows | (pl.col("mark").str.strip_chars() != ""))
        & (~dotted | year_first | (c.str.len_bytes() == 4) | (a + b).str.contains("^.{4,}$"))
    )
    last = last_year or _LAST_YEAR
    has_century = year_first | (c.str.len_bytes() != 2)
    year = (
        pl.when(year_first)
        .then(a)
        .when(has_century)
        .then(c)
        .otherwise((last - (last - c.cast(pl.Int32)) % 100).cast(pl.String))
    )

    def moment(day_first: bool) -> pl.Expr:
        day_leads = ~month_leads & (month_follows | dotted | day_first)
        month = pl.when(year_first | day_leads).then(b).otherwise(a).replace(_MONTH_NUMBERS)
        day = pl.when(year_first).then(c).when(day_leads).then(a).otherwise(b)
        iso = pl.when(is_date).then(pl.concat_str(year, month, day, separator="-"))
        midnight = iso.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
        return midnight + _time_of_day()

    return (
        parts.lazy()
        .select(
            day=moment(True),
            month=moment(False),
            has_time=pl.col("hour").is_not_null(),
            has_zone=pl.col("zone").fill_null("") != "",
            has_century=has_century,
        )
        .collect()
    )


def _plain_iso(text: pl.Series) -> pl.Series | None:
    """The usual spelling skips the general pattern, which is ten times slower."""
    if not text.str.contains(r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:[0-5]\d)?$").all():
        return None
    lengths = text.str.len_bytes().drop_nulls().unique()
    if len(lengths) != 1 or lengths[0] not in _ISO_FORMATS:
        return None
    spaced = text.str.replace("T", " ", literal=True)
    return spaced.str.to_datetime(_ISO_FORMATS[lengths[0]], time_unit="us", strict=False)


def _time_of_day() -> pl.Expr:
    def part(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64).fill_null(0)

    half = pl.col("half")
    on_the_clock = part("hour") % 12 + 12 * (half == "pm").cast(pl.Int64)
    hour = pl.when(half.is_null()).then(part("hour")).otherwise(on_the_clock)
    minutes = hour * 60 + part("minute")
    fraction = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    is_valid = (part("hour") < 24) & (part("minute") < 60) & (part("second") < 60)
    microseconds = (minutes * 60 + part("second")) * 1_000_000 + fraction
    return pl.when(is_valid).then(microseconds).cast(pl.Duration("us"))


def parse_dates(text: pl.Series, column: Column) -> pl.Series:
    """Moments in UTC, null where a cell is no date or nothing settles which date it is."""
    day, month, _, has_zone, _ = readings(text, column.last_year)
    if column.day_first is None:
        written = day.fill_null(month).set((day != month).fill_null(False), None)
    else:
        # A cell that only fits the other order is refused: its neighbours would be misread.
        written = day if column.day_first else month
    moments = zones.to_utc(written, column.zone)
    if has_zone.any():
        moments = (written - zones.offsets_in(text)).zip_with(has_zone, moments)
    if column.epoch:
        moments = _from_epoch(text, column).fill_null(moments)
    elif moments.null_count() > text.null_count() and not column.mostly:
        moments = moments.fill_null(_from_epoch(text, column))
    return moments.rename(text.name)


def _from_epoch(text: pl.Series, column: Column) -> pl.Series:
    """Dates given as counts, in the upload's unit or else in the one that their size suggests."""
    count, whole = pl.col("count"), pl.col("whole")
    least, most = EPOCH_SECONDS

    def counted_in(unit: str, is_possible: pl.Expr) -> pl.Expr:
        ticks = EPOCH_UNITS[unit]
        exact = whole // 1000 if unit == "ns" else whole * (10**6 // ticks)
        rounded = (count * (1e6 / ticks)).round().cast(pl.Int64, strict=False)
        return pl.when(is_possible).then(exact.fill_null(rounded))

    # Nothing tells whole days in milliseconds from seconds, except what the upload's dates were.
    is_early = (column.last_year or _LAST_YEAR) < 2047
    is_day = (count.abs() < most) & (count % 86_400_000 == 0) & is_early
    choices = [counted_in("ms", is_day)]
    for unit, ticks in EPOCH_UNITS.items():
        choices.append(counted_in(unit, count.abs().is_between(least, most * ticks)))
    first = 1 if column.epoch == "serial" else SERIALS[0]
    serial = ((count - SERIAL_1970) * 86_400).round().cast(pl.Int64, strict=False) * 10**6
    choices.append(pl.when(count.is_between(first, SERIALS[1])).then(serial))
    if column.epoch in EPOCH_UNITS:
        seconds = count / EPOCH_UNITS[column.epoch]
        choices.insert(0, counted_in(column.epoch, seconds.is_between(FIRST_SECOND, LAST_SECOND)))
    text = text.str.replace(",", ".", literal=True) if column.epoch == "serial" else text
    numbers = {"count": text.cast(pl.Float64, strict=False), "whole": text.cast(int, strict=False)}
    return pl.DataFrame(numbers).select(pl.coalesce(choices).cast(pl.Datetime("us"))).to_series()
