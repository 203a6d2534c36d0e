"""Which posted rows were posted before. Counting one twice would narrow every interval."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from counterpoise.evaluation.overlap import Hashes
from counterpoise.types import Floats

# Equal rows in two posts are the same rows where chance would give under this share of them.
MOST_BY_CHANCE = 0.1
# Two posts of the very same rows are one, unless these are so few that chance could repeat them.
LEAST_SURPRISE = 20

# What a post says of all its rows. The latest word holds, whichever post gave a row's label.
_OF_THE_POST = ("is_complete", "unlabelled")


def duplicate_probabilities(hashes: Hashes, others: Hashes) -> Floats:
    """For each row, Good and Turing's estimate of the chance that a new row equals it."""
    pooled = np.concatenate([hashes, others])
    _, positions, sizes = np.unique(pooled, return_inverse=True, return_counts=True)
    of_lone_row = min((2 * (sizes == 2).sum() + 1) / max((sizes == 1).sum(), 1), 1.0)
    return np.maximum(sizes[positions[: len(hashes)]] - 1, of_lone_row) / len(pooled)


def counted_once(facts: pl.DataFrame, post_sizes: Sequence[int]) -> tuple[pl.DataFrame, int]:
    """The rows that count, with their position in `row`, and how many went for being alike.

    Rows with one id are one row. So are equal rows of two posts, unless both have ids or the
    columns have so few values that new rows repeat old ones.
    """
    sizes = np.array(post_sizes, dtype=np.intp)
    rows = facts.with_row_index("row").with_columns(
        post=np.arange(len(sizes)).repeat(sizes), n_earlier=(sizes.cumsum() - sizes).repeat(sizes)
    )
    rows = _latest(rows, pl.col("id").fill_nan(None))
    n_by_id = rows.height
    is_duplicate = rows["content"].is_duplicated() & rows["content"].is_not_nan()
    if len(sizes) > 1 and rows["id"].is_nan().any() and is_duplicate.any():
        rows = _with_facts_of_post(rows)
        # The second of two equal rows in a post matches the second in another post.
        twins = rows.filter(is_duplicate).with_columns(
            twin=pl.int_range(pl.len()).over("post", "content")
        )
        twins = _latest(twins, _first_of_equal_post())
        twins = _latest(twins, _first_of_equal_rows(twins))
        rows = pl.concat([rows.filter(~is_duplicate), twins.drop("twin")]).sort("row")
    return rows, n_by_id - rows.height


def _with_facts_of_post(rows: pl.DataFrame) -> pl.DataFrame:
    by_chance = (pl.col("chance") * pl.col("n_earlier")).clip(upper_bound=1)
    # A repeated post also holds common rows, whose matches prove nothing either way.
    is_informative = by_chance < 0.5
    is_surprising = -pl.col("chance").log().sum() > LEAST_SURPRISE
    return rows.with_columns(
        is_informative=is_informative,
        n_by_chance=(by_chance * is_informative).sum().over("post"),
        whole=pl.col("content").hash().sum().over("post"),
        is_unique=(is_surprising & (pl.col("content").n_unique() > 3)).over("post"),
    )


def _first_of_equal_post() -> pl.Expr:
    """For the rows of a post that was sent again whole, their position in the first one."""
    first = pl.col("row").first().over("whole", "content", "twin")
    return pl.when(pl.col("is_unique") & pl.col("id").is_nan()).then(first).otherwise("row")


def _first_of_equal_rows(rows: pl.DataFrame) -> pl.Series:
    """For a row that repeats one of an earlier post beyond chance, that row's position."""
    first, first_id = (pl.col(name).first().over("content", "twin") for name in ("row", "id"))
    lacks_id = pl.col("id").is_nan() | first_id.is_nan()
    rows = rows.with_columns(first=first, is_match=(first != pl.col("row")) & lacks_id)
    n_found = (pl.col("is_match") & pl.col("is_informative")).sum().over("post")
    is_repeat = pl.col("is_match") & (pl.col("n_by_chance") < MOST_BY_CHANCE * n_found)
    return rows.select(pl.when(is_repeat).then("first").otherwise("row")).to_series()


def _latest(rows: pl.DataFrame, key: pl.Expr | pl.Series) -> pl.DataFrame:
    """Of the rows with one key, the last that has a truth, or else the last. Null is no key."""
    rows = rows.with_columns(key=key)
    if rows["key"].drop_nulls().n_unique() == rows["key"].count():
        return rows.drop("key")
    keyed = rows.filter(pl.col("key").is_not_null())
    keyed = keyed.with_columns(pl.col(*_OF_THE_POST).last().over("key"))
    keyed = keyed.sort(pl.col("truth").is_not_nan(), "row").unique("key", keep="last")
    return pl.concat([rows.filter(pl.col("key").is_null()), keyed]).drop("key").sort("row")
