"""Numbers as people write them: 1,234.5, 1.234,5, 1 234, $12, (12), 15%, <20."""

import polars as pl

from counterpoise.tables.table import Column

_CURRENCY = "[$€£¥₹]"
_SPACER = "[ \u00a0\u202f\u2009'\u2019]"
# Digits and signs as East Asian keyboards type them.
_NARROW = {chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,+-%"}
_WIDE = "".join(_NARROW)
_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_WITH_POINT = rf"^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+){_EXPONENT}$"
_WITH_COMMA = rf"^[+-]?(?:[0-9]+|[0-9]*,[0-9]+){_EXPONENT}$"
# Indian grouping, 12,34,567, has pairs before the last three digits.
_COMMA_GROUPS = r"^[+-]?[1-9][0-9]{0,2}(?:(?:,[0-9]{3})+|(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?$"
_POINT_GROUPS = r"^[+-]?[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]*)?$"
_SPACE_GROUPS = rf"^[+-]?[1-9][0-9]{{0,2}}(?:{_SPACER}[0-9]{{3}})+(?:[.,][0-9]*)?$"
_INFINITY = "^[+-]?(?i:inf|infinity)$"
# A measurement past an instrument's range gives the limit instead.
LIMIT = r"^(?:[<>]=?|[≤≥])\s*"

# Matches every number and few other things, at a fraction of the cost of reading it.
LOOKS_LIKE_NUMBER = (
    rf"^[-+\u2212<>=≤≥(.,\s$€£¥₹{_WIDE}]*[0-9\uff10-\uff19]"
    rf"[-+0-9eE.,\s'\u2019%$€£¥₹){_WIDE}]*$|{_INFINITY}"
)
# Digits whose first character a number would lose, as in a postcode or a telephone number.
_CODE = r"^(?:0[0-9]+|\+[0-9]{9,})$"
# A point that cannot be separating thousands.
NEEDS_POINT = r"(?:^[+-]?0?|[0-9]{4})\.|\.(?:[0-9]{0,2}$|[0-9]{4}|.*[eE])"
HAS_POINT_GROUP = r"(?:^|[^0-9.,])[1-9][0-9]{0,2}\.[0-9]{3}(?:[^0-9]|$)"
# Anything but groups of three digits after a mark, whichever mark is the decimal one.
HAS_FRACTION = (
    r"[.,](?:[0-9]{0,2}(?:[^0-9,]|$)|[0-9]{4})|(?:^|[^0-9.,])(?:0?|[0-9]{4,})[.,]"
    r"|,.*\.|\..*,|[ '\u00a0\u202f\u2019][0-9]{3}[.,]|[eEiI%]"
)


def narrowed(text: pl.Series) -> pl.Series:
    return text.str.replace_many(_NARROW)


def is_code(numerals: pl.Series) -> pl.Series:
    is_long = numerals.str.contains("^-?[0-9]{19,}$")
    return numerals.str.contains(_CODE) | is_long & numerals.cast(pl.Int64, strict=False).is_null()


def readings(text: pl.Series) -> pl.DataFrame:
    """Each stripped cell's value if the decimal mark is a `point`, and if it is a `comma`."""
    cell = pl.col("cell")
    bare = (
        cell.str.replace(LIMIT, "")
        .str.replace("\u2212", "-", literal=True)
        .str.replace(r"^\(([^-+].*)\)$", "-${1}")
        .str.replace(rf"^([+-]?){_CURRENCY}\s*", "${1}")
        .str.replace(rf"\s*(?:{_CURRENCY}|%)$", "")
        .str.replace(r"^([0-9][0-9.,]*[.,][0-9]+)-$", "-${1}")
    )
    unspaced = pl.when(cell.str.contains(_SPACE_GROUPS)).then(cell.str.replace_all(_SPACER, ""))
    point = pl.when(cell.str.contains(f"{_WITH_POINT}|{_COMMA_GROUPS}|{_INFINITY}")).then(
        cell.str.replace_all(",", "", literal=True)
    )
    comma = pl.when(cell.str.contains(f"{_WITH_COMMA}|{_POINT_GROUPS}|{_INFINITY}")).then(
        cell.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    )

    def value(digits: pl.Expr) -> pl.Expr:
        # Shifting the exponent gives 12.3% exactly the value of 0.123, which dividing does not.
        return (digits + pl.col("scale")).cast(pl.Float64, strict=False)

    scale = pl.when(cell.str.ends_with("%")).then(pl.lit("e-2")).otherwise(pl.lit(""))
    return (
        narrowed(text)
        .to_frame("cell")
        .lazy()
        .select(bare, scale=scale)
        .with_columns(unspaced.otherwise(cell))
        .select(point=value(point), comma=value(comma))
        .collect()
    )


def parse_numbers(text: pl.Series, column: Column) -> pl.Series:
    """Floats, null where a cell is no number or the column does not settle which it is."""
    numbers = text.cast(pl.Float64, strict=False)
    if points_group_thousands(column):
        numbers = numbers.set(text.str.contains(_POINT_GROUPS).fill_null(False), None)
    if numbers.null_count() == text.null_count():
        return numbers
    rest = (numbers.is_null() & text.is_not_null()).arg_true()
    point, comma = readings(text.gather(rest))
    if column.decimal is None:
        values = point.fill_null(comma).set((point != comma).fill_null(False), None)
    else:
        values = point.fill_null(comma) if column.decimal == "." else comma.fill_null(point)
    if column.mostly and not column.limits:
        # Training took every odd cell of this column for a missing value.
        values = values.set(text.gather(rest).str.contains(LIMIT), None)
    return numbers.scatter(rest, values)


def parse_integers(cells: pl.Series, numbers: pl.Series) -> pl.Series:
    """The whole ones of `numbers`, taken from their cells where a float would lose digits."""
    whole = numbers.set((numbers != numbers.round()).fill_null(False), None)
    integers = whole.cast(pl.Int64, strict=False)
    if cells.dtype != pl.String:
        return integers
    exact = cells.str.strip_chars().cast(pl.Int64, strict=False)
    return exact.zip_with(exact.is_not_null() & numbers.is_not_null(), integers)


def points_group_thousands(column: Column) -> bool:
    return column.decimal == "," and column.grouped
