import numpy as np
import polars as pl
import pytest
from sklearn.datasets import load_iris

from counterpoise.profile import ProfileSpec, profile
from counterpoise.profile.leakage.screening import screen
from counterpoise.tables import Table, as_table, read_table
from counterpoise.validation import StructureSpec, find_structure
from counterpoise.validation.target import encode_target
from tests.fixtures.notices import codes, fields

N = 3000


@pytest.fixture
def clean():
    """Sorted by class, with a strong but honest column and a coarse one."""
    rng = np.random.default_rng(0)
    y = np.arange(N) >= N - 150
    columns = {"score": rng.normal(size=N) + 3 * y, "plan": rng.choice(["a", "b"], N), "flat": 1}
    return pl.DataFrame(columns | {"y": y})


def check_leakage(table, target, ignore=(), task=None):
    spec = StructureSpec(target=target, ignore=list(ignore), validation="shuffled")
    labels, classes = encode_target(table, target, task=task)
    return screen(table, find_structure(table, spec, labels, None), labels, classes)


def leaks(frame, **options):
    return check_leakage(as_table(frame), "y", **options)


def test_a_clean_table_raises_no_alarm(clean):
    assert leaks(clean) == []


def test_measurements_that_part_most_irises_raise_no_alarm():
    X, y = load_iris(return_X_y=True)

    assert leaks(pl.DataFrame(X).with_columns(y=y)) == []
    found = leaks(pl.DataFrame(X).with_columns(y=y, code=y + X[:, 0] / 10))
    assert fields(found, "target_leak") == [{"column": "code"}]


@pytest.mark.parametrize("name", ["churn", "german", "yeast4", "mammography", "segment0"])
def test_public_tables_have_no_target_leak(public_data, name):
    table = read_table(public_data / "binary" / f"{name}.parquet")

    assert "target_leak" not in codes(check_leakage(table, "target"))


@pytest.mark.parametrize(
    "leak",
    [
        pl.col("y") * 5 + pl.col("score") / 100,
        pl.when("y").then(pl.lit("refunded")).otherwise("plan"),
        pl.when("y").then(pl.date(2024, 1, 1) + pl.duration(days=pl.row_index())),
        pl.when(~pl.col("y")).then("score"),
        pl.col("y") & (pl.row_index() % 40 > 0),
        pl.col("y") ^ (pl.row_index() % 100 == 0),
    ],
    ids=["number", "category", "only known after", "gap", "nearly", "1% flipped"],
)
def test_a_column_that_gives_the_target_away_is_named(clean, leak):
    frame = clean.with_columns(leak=leak)

    (found,) = leaks(frame)

    assert (found.code, found.fields) == ("target_leak", {"column": "leak"})
    assert leaks(frame, ignore=["leak"]) == []


def test_a_column_that_gives_a_number_away_is_named(clean):
    frame = clean.with_columns(y=pl.col("score") + np.random.default_rng(1).normal(size=N) / 2)

    assert leaks(frame) == []
    found = leaks(frame.with_columns(taxed=pl.col("y").exp()))
    assert fields(found, "target_leak") == [{"column": "taxed"}]


def test_a_customer_with_one_label_on_many_rows_is_pointed_to_group(clean):
    (found,) = leaks(clean.with_columns(customer=pl.row_index() // 30 * 7919 % 101))

    assert "`group`" in found


def test_identifiers_are_named_whether_or_not_they_are_typed_so(clean):
    codes = [f"c{n}" for n in np.random.default_rng(0).permutation(N)]
    table = as_table(clean.with_columns(key=pl.Series(codes), ref=pl.Series(codes)))
    kinds = {"key": "id", "ref": "category"}
    columns = [c.model_copy(update={"type": kinds.get(c.name, c.type)}) for c in table.columns]

    first, second = check_leakage(Table(table.frame, columns), "y")

    assert (first.code, first.fields) == ("identifiers_left_out", {"columns": ["key"]})
    assert (second.code, second.fields) == ("identifier_suspected", {"column": "ref"})


def test_numbers_with_a_stray_word_are_no_identifier(clean):
    amounts = [*map(str, np.random.default_rng(0).random(N - 1)), "unknown"]

    assert leaks(clean.with_columns(amount=pl.Series(amounts))) == []


def test_a_profile_reports_an_identifier_once(clean):
    table = as_table(clean.with_row_index("user_id"))

    found = profile(table, ProfileSpec(target="y", sample_size=200))

    assert sum("'user_id'" in text for text in found.findings + found.warnings) == 1


def test_duplicates_with_conflicting_labels_are_counted_and_located(clean):
    frame = pl.concat([clean, clean[4:7].with_columns(y=True)])

    (found,) = leaks(frame)

    assert (found.code, found.fields) == ("conflicting_duplicates", {"n_rows": 6})
    assert "rows 5 and 3001" in found


def test_a_row_counter_is_named_and_hides_no_duplicate(clean):
    frame = pl.concat([clean, clean[4:7].with_columns(y=True)]).sample(
        fraction=1, shuffle=True, seed=0
    )
    table = as_table(frame.with_row_index("n"), types={"n": "integer"})

    counter, duplicates = check_leakage(table, "y")

    assert (counter.code, counter.fields) == ("identifier_suspected", {"column": "n"})
    assert (duplicates.code, duplicates.fields) == ("conflicting_duplicates", {"n_rows": 6})


def test_copied_rare_rows_are_reported(clean):
    (found,) = leaks(pl.concat([clean, clean.tail(50)]))

    assert (found.code, found.fields) == (
        "rare_rows_copied",
        {"share": pytest.approx(0.5, abs=0.005)},
    )


def test_a_table_balanced_by_copying_is_not_said_to_give_its_target_away(clean):
    (found,) = leaks(pl.concat([clean, *[clean.filter("y")] * 18]))

    assert found.code == "rare_rows_copied"


def test_coarse_columns_are_not_mistaken_for_wrong_labels(clean):
    (found,) = leaks(clean.drop("score"))

    assert found.code == "columns_too_coarse"


def test_too_few_rare_rows_come_with_the_error_to_expect(clean):
    (found,) = leaks(clean.head(N - 138))

    assert (found.code, found.fields) == ("few_positive_rows", {"n_rows": 12})
    assert "25 points" in found


def test_a_profile_opens_with_the_leakage_checks(clean):
    table = as_table(clean.with_columns(leak="y"))

    assert profile(table, ProfileSpec(target="y")).findings[0] == check_leakage(table, "y")[0]
