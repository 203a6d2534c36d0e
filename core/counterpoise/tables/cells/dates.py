"""Dates as people write them. Each spelling is rewritten as ISO 8601, then parsed."""

import polars as pl

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {"sept": "9"} | {
    spelling: str(number) for number, name in enumerate(_MONTHS, 1) for spelling in (name, name[:3])
}
_MONTH = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_DATE = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
    rf"(?<a>[0-9]{{1,4}}|{_MONTH})(?:st|nd|rd|th)?(?<mark>[-/.]|\.? +)"
    rf"(?<b>[0-9]{{1,2}}|{_MONTH})(?:st|nd|rd|th)?(?:[-/.]|[.,]? +)(?<c>[0-9]{{4}}|[0-9]{{1,2}})"
    r"(?:(?:t|,? +)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})"
    r"(?::(?<second>[0-9]{2})(?:[.,](?<fraction>[0-9]{1,9}))?)?\s*(?<half>am|pm)?"
    r" *(?:z|utc|gmt)?(?:(?<sign>[+-])(?<zone_hour>[0-9]{2}):?(?<zone_minute>[0-9]{2})?)?)?$"
)
# Matches every date and few other things, at a fraction of the cost.
LOOKS_LIKE_DATE = r"^[A-Za-z0-9,. ]+[-/. ][A-Za-z0-9]+[,.]?[-/. ] *[0-9]{1,4}(?:[Tt, ][ -~]+)?$"
_ISO_FORMATS = {10: "%Y-%m-%d", 19: "%Y-%m-%d %H:%M:%S"}


def readings(text: pl.Series) -> pl.DataFrame:
    """Each stripped cell's moment in UTC if the `day` comes first, and if the `month` does.

    `has_time` says whether the cell gives a time of day.
    """
    if (iso := _plain_iso(text)) is not None:
        return pl.DataFrame({"day": iso, "month": iso, "has_time": text.str.len_bytes() > 10})
    dashed = text.str.replace(r"^([0-9]{4})([01][0-9])([0-3][0-9])$", "${1}-${2}-${3}")
    dashed = dashed.str.replace(r"^[0-9]{4}-[01][0-9]$", "${0}-01")
    parts = dashed.str.to_lowercase().str.extract_groups(_DATE).struct.unnest()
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
    short_year = c.cast(pl.Int32)
    year = (
        pl.when(year_first)
        .then(a)
        .when(c.str.len_bytes() == 2)
        .then((short_year + pl.when(short_year < 69).then(2000).otherwise(1900)).cast(pl.String))
        .otherwise(c)
    )

    def moment(day_first: bool) -> pl.Expr:
        day_leads = ~month_leads & (month_follows | dotted | day_first)
        month = pl.when(year_first | day_leads).then(b).otherwise(a).replace(_MONTH_NUMBERS)
        day = pl.when(year_first).then(c).when(day_leads).then(a).otherwise(b)
        iso = pl.when(is_date).then(pl.concat_str(year, month, day, separator="-"))
        midnight = iso.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
        return midnight + _time_of_day()

    has_time = pl.col("hour").is_not_null()
    return parts.lazy().select(day=moment(True), month=moment(False), has_time=has_time).collect()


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
    zone = part("zone_hour") * 60 + part("zone_minute")
    minutes = (
        hour * 60 + part("minute") - pl.when(pl.col("sign") == "-").then(-zone).otherwise(zone)
    )
    fraction = pl.col("fraction").str.pad_end(6, "0").str.head(6).cast(pl.Int64).fill_null(0)
    is_valid = (part("hour") < 24) & (part("minute") < 60) & (part("second") < 60)
    microseconds = (minutes * 60 + part("second")) * 1_000_000 + fraction
    return pl.when(is_valid).then(microseconds).cast(pl.Duration("us"))


def parse_dates(text: pl.Series, day_first: bool | None) -> pl.Series:
    """Moments, null where a cell is no date or nothing settles which date it is."""
    day, month, _ = readings(text)
    if day_first is None:
        moments = day.fill_null(month).set((day != month).fill_null(False), None)
    else:
        # A cell that only fits the other order is refused: its neighbours would be misread.
        moments = day if day_first else month
    return moments.rename(text.name)
