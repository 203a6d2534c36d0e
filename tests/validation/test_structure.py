"""A table's time, subjects and copies are found from its cells, and nothing else is."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, ndtr

from counterpoise.learners.quick import quick_model
from counterpoise.tables import as_table
from counterpoise.validation import LogStructure, StructureSpec, find_log, find_structure
from counterpoise.validation.target import encode_target

N = 2_400
START = np.datetime64("2021-01-01")


def structure_of(cells, **settings):
    table = as_table(pl.DataFrame(cells))
    spec = StructureSpec(target="y", **settings)
    return find_structure(table, spec, encode_target(table, "y")[0], quick_model)


def drawn(scores, rng):
    return rng.random(len(scores)) < expit(scores)


def bursts(seed=0):
    """Each row's day, in order, and a target that only some days have."""
    rng = np.random.default_rng(seed)
    days = np.sort(rng.integers(200, size=N))
    y = drawn(np.where(rng.random(200) < 0.15, 0.5, -5)[days], rng)
    return days, {"x": rng.normal(size=N), "y": y}


def parts(days):
    dates = pl.Series(START + 3 * days).dt
    return {"Year": dates.year(), "Month": dates.month(), "Day": dates.day()}


def shuffled(cells):
    return pl.DataFrame(cells).sample(fraction=1, shuffle=True, seed=0)


CLOCKS = {
    "dates": lambda days: {"c": START + days},
    "text": lambda days: {"c": [f"{day}T09:00:00+02:00" for day in START + days]},
    "epoch": lambda days: {"c": 1_600_000_000 + 86_400 * days},
    "milliseconds": lambda days: {"c": 1.6e12 + 8.64e7 * days},
    "packed": lambda days: {"c": pl.Series(START + days).dt.strftime("%Y%m%d").cast(int)},
    "step": lambda days: {"step": days},
    "seconds": lambda days: {"TransactionDT": 86_400 * days + np.arange(N)},
    "parts": parts,
    "month names": lambda days: (
        parts(days) | {"Month": pl.Series(START + 3 * days).dt.strftime("%B")}
    ),
    "t": lambda days: {"t": days},
}


@pytest.mark.parametrize("order", [pl.DataFrame, shuffled])
@pytest.mark.parametrize("kind", CLOCKS)
def test_time_is_found_however_it_is_written_and_is_no_feature(kind, order):
    days, cells = bursts()
    clock = CLOCKS[kind](days)

    found = structure_of(order(clock | cells))

    assert (found.holdout.scheme, found.holdout.time) == ("time", list(clock))
    assert not set(found.encoder(as_table(order(clock | cells))).feature_names) & set(clock)


@pytest.mark.parametrize("clock", [lambda days: days, lambda days: np.arange(N) + 7])
def test_a_rising_number_is_the_time_only_on_evidence(clock):
    days, cells = bursts()
    calm = cells | {"y": drawn(cells["x"] - 2.5, np.random.default_rng(1))}

    assert "quick model" in structure_of({"c": clock(days)} | cells).holdout.reason
    assert structure_of({"c": clock(days)} | calm).holdout.scheme == "stratified"


@pytest.mark.parametrize("name", ["date_of_birth", "c", "signup_date"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_date_of_birth_stays_a_feature_of_independent_rows(name, sign):
    rng = np.random.default_rng(0)
    age, x = rng.normal(size=(2, N))
    births = np.datetime64("1975-01-01") - (4_000 * age).astype(int)

    found = structure_of({name: births, "x": x, "y": drawn(sign * 1.5 * age + x - 3, rng)})

    assert (found.holdout.scheme, found.overrides.left_out) == ("stratified", [])
    assert not found.overrides.date_parts


def test_a_table_sorted_by_a_measurement_or_by_class_is_in_no_time_order():
    rng = np.random.default_rng(0)
    size, x = rng.normal(size=(2, N))
    frame = pl.DataFrame({"size": size.round(2), "x": x, "y": drawn(size * x + size - 3, rng)})

    by_size, by_class = frame.sort("size"), frame.sort("y").with_columns(n=3 * pl.row_index())

    assert structure_of(by_size).holdout.scheme == "stratified"
    assert structure_of(by_class).holdout.scheme == "stratified"
    assert structure_of(by_class).overrides.left_out == ["n"]


@pytest.mark.parametrize("name", ["lead_time", "yr_built", "year", "time"])
def test_a_quantity_named_like_a_time_stays_a_feature_of_independent_rows(name):
    rng = np.random.default_rng(0)
    values, x = rng.integers(1950, 2020, size=N), rng.normal(size=N)

    found = structure_of({name: values, "x": x, "y": values / 5 + x + rng.normal(size=N)})

    assert (found.holdout.scheme, found.overrides.left_out) == ("stratified", [])


def test_rows_that_were_numbered_after_sorting_are_in_no_time_order():
    x, noise = np.random.default_rng(0).normal(size=(2, N))
    frame = pl.DataFrame({"x": x, "y": x + noise}).sort("y").with_row_index("rownames")

    assert structure_of(frame).holdout.scheme == "stratified"


def test_a_sorted_date_with_many_gaps_is_still_the_time():
    days, cells = bursts()
    dates = pl.Series(START + days).scatter(np.arange(1, N, 4), None)

    found = structure_of({"c": dates} | cells)

    assert found.holdout.time == ["c"]
    assert (np.diff(found.groups_and_times.times) >= 0).all()


def test_rows_without_a_date_that_were_sorted_last_are_not_the_latest():
    days, cells = bursts()
    dates = pl.Series(START + days).scatter(np.arange(N - 600, N), None)

    times = structure_of({"c": dates} | cells).groups_and_times.times

    assert (times[-600:] == times.min()).all()


def test_a_share_that_moves_with_the_year_is_tested_on_later_years():
    rng = np.random.default_rng(0)
    years, x = rng.integers(2010, 2020, size=N), rng.normal(size=N)

    found = structure_of({"year": years, "x": x, "y": drawn(x - 0.4 * (years - 2008), rng)})

    assert found.holdout.time == ["year"]


def test_shops_of_unlike_sizes_are_forecast_in_time():
    rng = np.random.default_rng(0)
    shops = np.arange(N) % 40
    cells = {"date": START + np.arange(N) // 40, "shop_id": shops, "y": shops + rng.normal(size=N)}

    holdout = structure_of(cells).holdout

    assert (holdout.scheme, holdout.group) == ("time", None)


def test_an_unnamed_number_of_a_log_that_acts_as_an_id_is_a_category():
    rng = np.random.default_rng(0)
    who = rng.integers(300, size=N)
    cells = {"date": START + np.arange(N) // 8, "c": 40_012_701 + 37 * who, "x": rng.normal(size=N)}
    cells["y"] = drawn(2 * rng.normal(size=300)[who] - 3, rng)

    assert structure_of(cells).overrides.categories == ("c",)
    assert find_log(as_table(cells), "y").entities == ["c"]


AMOUNTS = {
    "rounded": lambda z: np.exp(5 + 0.6 * z).round() * 100,
    "count": lambda z: np.exp(3 + z).round(),
    "percentage": lambda z: (60 + 12 * z).round(),
    "even": lambda z: 1000 + 39_000 * ndtr(z),
    "even and few": lambda z: 200 * ndtr(z),
    "nearly unique": lambda z: np.exp(14 + z).round(),
}


@pytest.mark.parametrize("name", ["LOAN", "terminal", "c"])
@pytest.mark.parametrize("amount", AMOUNTS.values(), ids=AMOUNTS)
def test_an_amount_stays_a_number_whatever_its_name(amount, name):
    rng = np.random.default_rng(0)
    z, x = rng.normal(size=(2, 2 * N))

    found = structure_of({name: amount(z).astype(int), "x": x, "y": drawn(z + x - 3.5, rng)})

    assert found.holdout.scheme == "stratified"
    assert not found.overrides.left_out and not found.overrides.categories


@pytest.mark.parametrize("n_rows", [150, 300, 1000])
def test_amounts_that_repeat_by_chance_name_no_subject(n_rows):
    for rng in map(np.random.default_rng, range(10)):
        z, x = rng.normal(size=(2, n_rows))
        loans = np.exp(9 + 0.6 * z).round(-2 if n_rows == 150 else -1).astype(int)

        found = structure_of({"loan": loans, "x": x, "y": drawn(1.2 * z - 2.3, rng)})

        assert found.holdout.group is None and not found.overrides.categories


def test_a_customer_is_a_subject_however_the_numbers_are_spread():
    rng = np.random.default_rng(0)
    customers = 10 * (300 * rng.random(N) ** 3).astype(int)

    found = structure_of({"customer": customers, "x": rng.normal(size=N), "y": rng.random(N) < 0.1})

    assert found.holdout.group == "customer"


def test_unnamed_ids_with_faint_effects_are_categories_if_their_order_says_nothing():
    found = []
    for rng in map(np.random.default_rng, range(8)):
        who = rng.integers(1_000, size=2 * N)
        y = drawn(1.3 * rng.normal(size=1_000)[who] - 3.5, rng)
        cells = {"c": 7 * who + 1, "x": rng.normal(size=2 * N), "y": y}
        found.append(structure_of(cells).overrides.categories)

    assert found.count(("c",)) >= 7


def test_words_among_numbered_codes_are_categories_of_their_own():
    rng = np.random.default_rng(0)
    codes = np.array([*map(str, range(10_100, 10_137)), "A17", "B22"])[np.arange(N) % 39]
    cells = {"product_code": codes, "x": rng.normal(size=N), "y": rng.random(N) < 0.1}
    table = as_table(cells)

    X = structure_of(cells).encoder(table).transform(table.frame)

    assert len(np.unique(X[:, 0])) == 39 and not np.isnan(X).any()


@pytest.mark.parametrize("effect", [0, 2])
def test_loans_that_are_numbered_are_held_out_whole(effect):
    rng = np.random.default_rng(0)
    # With an effect, the older loans also have more rows, as the values of an amount might.
    loans = (300 * rng.random(N) ** (1 + effect)).astype(int)
    y = drawn(effect * rng.normal(size=300)[loans] - 2, rng)

    found = structure_of({"loan": 7000 + loans, "x": rng.normal(size=N), "y": y})

    assert found.holdout.group == "loan"


def test_a_trend_that_later_rows_prove_is_a_feature():
    rng = np.random.default_rng(0)
    days, x = np.sort(rng.integers(300, size=N)), rng.normal(size=N)

    found = structure_of({"date": START + days, "x": x, "y": x + days / 30 + rng.normal(size=N)})

    assert "time" in found.overrides.date_parts["date"]


def test_rare_rows_of_one_moment_are_shuffled_aloud():
    days, cells = bursts()

    found = structure_of({"date": START + days} | cells | {"y": days < 10})

    assert found.holdout.scheme == "stratified"
    assert [warning.code for warning in found.warnings] == ["time_not_testable"]
    assert "time" not in found.overrides.date_parts["date"]


def patients(seed=0, is_fixed=True):
    """Each row's patient, whose rows are alike and mostly or always share their target."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(300).repeat(N // 300)
    risk = rng.normal(size=300)[who]
    cells = {name: rng.normal(size=300)[who] + rng.normal(0, 0.05, N) for name in ("a", "b")}
    return who, cells | {"y": risk > 1 if is_fixed else drawn(2.5 * risk - 3, rng)}


@pytest.mark.parametrize("is_fixed", [True, False])
@pytest.mark.parametrize("order", [pl.DataFrame, shuffled])
@pytest.mark.parametrize(
    "spelt", [lambda who: who, lambda who: 7 + 991 * who, lambda who: [f"q{n}" for n in who]]
)
def test_subjects_are_found_under_any_name_and_type(spelt, order, is_fixed):
    who, cells = patients(is_fixed=is_fixed)

    found = structure_of(order({"c": spelt(who)} | cells))

    assert (found.holdout.scheme, found.holdout.group) == ("grouped", "c")
    assert found.overrides.left_out == ["c"]


def test_a_measurement_that_tells_subjects_apart_groups_them_and_stays_a_feature():
    who, cells = patients()

    found = structure_of(
        shuffled({"age": np.random.default_rng(1).uniform(20, 80, 300)[who]} | cells)
    )

    assert (found.holdout.group, found.overrides.left_out) == ("age", [])


def test_an_ignored_column_still_says_which_rows_belong_together():
    who, cells = patients()

    assert structure_of({"c": who} | cells, ignore=["c"]).holdout.group == "c"


def test_visits_on_dates_do_not_vouch_for_a_patient_whose_label_is_fixed():
    who, cells = patients()
    rng = np.random.default_rng(0)
    lifelong, brief = rng.integers(900, size=N), 3 * who + rng.integers(20, size=N)

    for days, scheme in ((lifelong, "grouped"), (brief, "time")):
        holdout = structure_of({"c": who, "date": START + days} | cells).holdout
        assert (holdout.scheme, holdout.group) == (scheme, "c")


@pytest.mark.parametrize("name", ["merchant_id", "kind"])
@pytest.mark.parametrize("n_values", [20, 80])
def test_a_category_that_matters_stays_a_category_of_independent_rows(name, n_values):
    rng = np.random.default_rng(0)
    codes, x = rng.integers(n_values, size=N), rng.normal(size=N)
    values = 1_000 + codes if name == "merchant_id" else [f"k{code}" for code in codes]
    cells = {name: values, "x": x, "y": drawn(1.5 * rng.normal(size=n_values)[codes] + x - 3, rng)}

    found = structure_of(cells)

    assert found.holdout.scheme == "stratified"
    assert len(found.encoder(as_table(cells)).categories(0)) == n_values


def test_what_the_caller_says_overrides_what_is_found():
    (days, _), (who, cells) = bursts(), patients()
    cells |= {"c": who, "date": START + days, "ward": np.arange(N) % 9}

    assert structure_of(cells, group="ward").holdout.group == "ward"
    assert structure_of(cells, time="date").holdout.time == ["date"]
    assert structure_of(cells, time="date").holdout.group == "c"
    assert not structure_of(cells, validation="shuffled").groups_and_times
    assert not structure_of(cells, validation="shuffled").overrides.date_parts


def test_a_log_names_its_time_and_entities():
    (days, _), (who, cells) = bursts(), patients(is_fixed=False)
    own = {"engine": who, "cycle": np.arange(N) % 8} | cells
    shared = {"at": START + days, "card_id": np.arange(N) % 97, "x": cells["a"], "y": cells["y"]}

    assert find_log(as_table(own), "y") == LogStructure("cycle", ["engine"], "engine")
    assert find_log(as_table(shared), "y") == LogStructure("at", ["card_id"], None)


def repeated_notes(is_target_repeated):
    rng = np.random.default_rng(0)
    notes = [" ".join(f"w{n}" for n in rng.integers(500, size=8)) for _ in range(N // 2)]
    y = rng.random(N) < 0.1
    y = np.tile(y[: N // 2], 2) if is_target_repeated else y
    return {"note": notes * 2, "x": rng.normal(size=N), "y": y}


def test_rows_that_repeat_a_text_and_its_target_are_held_out_together():
    groups = structure_of(repeated_notes(True)).groups_and_times.group_ids

    assert len(set(groups)) == N // 2
    assert (groups[: N // 2] == groups[N // 2 :]).all()


def test_a_repeated_text_whose_target_varies_is_a_feature_like_any_other():
    assert not structure_of(repeated_notes(False)).groups_and_times


SORTS = [
    "phone",
    "tablet",
    "laptop",
    "desktop",
    "watch",
    "console",
    "television",
    "kiosk",
    "reader",
    "speaker",
]


@pytest.mark.parametrize(
    ("names", "group"), [(SORTS, None), ([f"D{n:03}" for n in range(10)], "device")]
)
def test_a_device_is_a_subject_only_if_it_is_one_thing(names, group):
    rng = np.random.default_rng(0)
    codes = rng.integers(10, size=N)
    y = drawn(rng.normal(size=10)[codes] - 2, rng)

    found = structure_of({"device": np.array(names)[codes], "x": rng.normal(size=N), "y": y})

    assert found.holdout.group == group
    assert ("device" in found.not_features) == (group is not None)


def test_a_size_stays_a_number_though_equal_sizes_have_more_in_common():
    rng = np.random.default_rng(0)
    estates = rng.integers(400, size=N)
    areas = np.sort(rng.choice(np.arange(2_000, 20_000), 400, replace=False))[estates]
    y = areas / 8_000 + rng.normal(size=400)[estates] + 0.5 * rng.normal(size=N)

    assert not structure_of({"area": areas, "y": y}).overrides.categories


def test_ids_of_uneven_sizes_are_categories_though_a_large_one_moves_its_range():
    found = []
    for rng in map(np.random.default_rng, range(10)):
        codes = (120 * rng.random(N) ** 3).astype(int)
        ids = rng.choice(90_000, 120, replace=False)[codes]
        y = rng.normal(size=120)[codes] + 0.6 * rng.normal(size=N)
        found.append(structure_of({"c": ids, "y": y}).overrides.categories)

    assert found.count(("c",)) >= 7
