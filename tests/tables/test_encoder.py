import json
import pickle
import subprocess
import sys
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from counterpoise.errors import DamagedModelError, InputError, TableError
from counterpoise.tables import (
    Encoder,
    ReadOptions,
    as_table,
    open_cells,
    read_cells,
    read_table,
    write_batches,
)

nan = np.nan
TABLE = as_table(
    {
        "amount": [1.5, None, -2.0],
        "visits": [1, 2, 3],
        "plan": ["Basic", "007", "1"],
        "active": [True, False, None],
        "seen": [datetime(1970, 1, 2, 12), datetime(2024, 2, 29), None],
        "note": ["win cash now", "see you now", "Win a prize"],
    },
    types={"note": "text"},
)
ENCODER = Encoder.fit(TABLE)
DENSE = Encoder.fit(TABLE, exclude=["note"])
ROW = {"amount": 1.5, "visits": 1, "plan": "Basic", "active": True, "seen": "1970-01-02T12:00:00"}


def test_each_type_becomes_the_documented_features():
    assert DENSE.feature_names == [
        *("amount", "visits", "plan", "active"),
        *("seen", "seen (month)", "seen (day)", "seen (weekday)", "seen (hour)"),
    ]
    assert (DENSE.categorical, DENSE.sources) == ([2, 3], [0, 1, 2, 3, 4, 4, 4, 4, 4])
    assert_array_equal(
        DENSE.transform(TABLE.frame),
        [
            [1.5, 1, 2, 1, 1.5, 1, 2, 5, 12],
            [nan, 2, 0, 0, 19782, 2, 29, 4, 0],
            [-2, 3, 1, nan, nan, nan, nan, nan, nan],
        ],
    )
    described = [DENSE.describe(feature, x) for feature, x in [(2, 2), (3, 1), (4, 1.5), (0, nan)]]
    assert described == ["Basic", "True", "1970-01-02 12:00:00", "missing"]


def test_text_adds_sparse_features_for_the_words_it_holds():
    X = ENCODER.transform_rows([ROW | {"note": "WIN, unheard"}])

    words = {ENCODER.feature_names[feature] for feature in X.indices if feature >= ENCODER.n_plain}
    assert X.format == "csr" and X.shape == (1, ENCODER.n_features)
    assert "note: win" in words and "note: now" not in words


rows_of_any_values = st.lists(
    st.fixed_dictionaries(
        {
            "amount": st.none() | st.floats(),
            "visits": st.none() | st.integers(-(2**63), 2**63 - 1),
            "plan": st.sampled_from([None, "Basic", " basic ", "007", "7", "1", "1.0", "", "new"]),
            "active": st.none() | st.booleans(),
            "seen": st.none() | st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
            "note": st.sampled_from([None, "", "win now", 'a "prize",\nWIN', "123"]),
        }
    ),
    min_size=1,
    max_size=6,
)


@given(rows_of_any_values)
def test_a_row_encodes_the_same_in_any_batch_and_format(rows):
    frame = pl.DataFrame(rows, schema=TABLE.frame.schema)
    as_json = json.loads(json.dumps(rows, default=datetime.isoformat))
    alone = np.vstack([ENCODER.transform_rows([row]).toarray() for row in as_json])

    assert_array_equal(ENCODER.transform_rows(as_json).toarray(), alone)
    assert_array_equal(ENCODER.transform(frame[:, ::-1]).toarray(), alone)
    for format in ("csv", "json", "parquet", "arrow"):
        data = b"".join(write_batches([frame.with_row_index()], format))
        for columns in ((), ENCODER.columns):
            cells = read_cells(data, ReadOptions(header=True), columns=columns)
            assert_array_equal(ENCODER.transform(cells).toarray(), alone, err_msg=format)


@pytest.mark.parametrize("plans", [["Basic", None, "007"], [" BASIC", None, "new"], [1, None, 7]])
def test_a_large_batch_encodes_like_a_small_one(plans):
    frame = TABLE.frame.with_columns(plan=pl.Series(plans))

    X = DENSE.transform(pl.concat([frame] * 1500))

    assert X.flags.c_contiguous
    assert_array_equal(X, np.tile(DENSE.transform(frame), (1500, 1)))


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("plan", ["1", 1, 1.0, "1.0", " 1 "]),
        ("plan", ["007", 7, 7.0, "7"]),
        ("plan", ["Basic", "BASIC", " basic", "\uff22asic"]),
        ("amount", [1234.5, "1234.5", " 1234.5", "1,234.5", "1.234,5", "$1234.50"]),
        ("amount", [None, nan, float("inf"), "", "NA", "?", 10**400, -1.7e308]),
        ("active", [True, 1, 1.0, "true", "TRUE", "yes"]),
        ("seen", ["2024-01-13", "2024-01-13T01:00:00+01:00", "13 Jan 2024", "01/13/2024"]),
    ],
)
def test_spellings_of_a_value_encode_alike(name, spellings):
    rows = [ROW | {name: value} for value in spellings]

    alone = np.vstack([DENSE.transform_rows([row]) for row in rows])

    assert_array_equal(alone, np.tile(alone[0], (len(rows), 1)))
    assert_array_equal(DENSE.transform_rows(rows), alone)


@pytest.mark.parametrize("plan", ["8", "01", "0007"])
def test_an_unseen_category_is_unknown_and_reported(plan):
    encoded = DENSE.encode([ROW | {"plan": plan}])

    assert np.isnan(encoded.X[0, 2])
    assert "'plan'" in encoded.warnings[0]
    assert not DENSE.encode([ROW | {"plan": None}, ROW | {"plan": ""}]).warnings


def test_columns_match_by_name_and_a_missing_one_is_named():
    shouted = {name.upper(): value for name, value in reversed(ROW.items())} | {"extra": [1]}
    without = {name: value for name, value in ROW.items() if name != "visits"}

    assert_array_equal(DENSE.transform_rows([shouted]), DENSE.transform_rows([ROW]))
    with pytest.raises(TableError, match="Row 2 lacks the column 'visits'"):
        DENSE.transform_rows([ROW, without])
    with pytest.raises(TableError, match="lacks the column 'visits'"):
        DENSE.transform(pl.DataFrame([without]))
    with pytest.raises(TableError, match="Row 1 is not an object"):
        DENSE.transform_rows([[1, 2]])


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("amount", "abc", "is not a number"),
        ("amount", "1_0", "is not a number"),
        ("amount", [1], "is not a number"),
        ("amount", "1,234", "has an unclear decimal mark"),
        ("active", 2, "is not true or false"),
        ("seen", "2024-02-30", "is not a date"),
        ("seen", "01/02/2024", "leaves the order of day and month in doubt"),
    ],
)
def test_a_bad_cell_is_named_or_in_lenient_mode_listed(name, value, reason):
    rows = [ROW, ROW | {name: value}, ROW]

    with pytest.raises(TableError, match=f"Row 2, column '{name}': .* {reason}"):
        DENSE.transform_rows(rows)
    encoded = DENSE.encode(rows, first_row=101, lenient=True)

    assert list(encoded.bad_rows) == [1] and encoded.bad_rows[1].startswith("Row 102")
    assert_array_equal(encoded.X[[0, 2]], DENSE.transform_rows([ROW, ROW]))


def test_later_input_is_read_with_the_spelling_of_the_upload():
    encoder = Encoder.fit(read_table(b"price;day\n1.234,5;13/01/1970\n"))

    X = encoder.transform_rows(
        [{"price": p, "day": "02/01/1970"} for p in ("1.234", "1,234", 1.234)]
    )

    assert X.tolist() == [[1234, 1], [1.234, 1], [1.234, 1]]


def test_options_say_how_a_file_to_score_is_spelt():
    encoder = Encoder.fit(read_table(b"price,day\n0.5,1970-01-01\n"))
    data = b"price;day\n1,234;02/01/1970\n1.234;03/01/1970\n-9;?\nabc;?\n"
    options = ReadOptions(decimal=",", day_first=True, missing=["-9"])

    with open_cells(data, options, columns=encoder.columns) as cells:
        encoded = encoder.encode(next(cells.batches()), lenient=True)

    assert_array_equal(encoded.X, [[1.234, 1], [1234, 2], [nan, nan], [nan, nan]])
    assert list(encoded.bad_rows) == [3]


def test_identifiers_and_empty_columns_are_left_out_with_a_warning():
    table = as_table({"user_id": [1, 2, 3], "blank": [None] * 3, "x": [1.5, 2, 3]})

    encoder = Encoder.fit(table)

    assert encoder.feature_names == ["x"]
    assert "'user_id'" in encoder.warnings[0] and "'blank'" in encoder.warnings[1]
    with pytest.raises(InputError, match="No column is left"):
        Encoder.fit(table, exclude=["x"])


def test_a_stored_encoder_gives_the_same_features():
    rows = TABLE.frame.to_dicts()
    ENCODER.transform(pl.concat([TABLE.frame] * 100))
    expected = ENCODER.transform_rows(rows).toarray()

    restored = Encoder.from_json(json.loads(json.dumps(ENCODER.to_json())))

    assert_array_equal(restored.transform_rows(rows).toarray(), expected)
    assert_array_equal(pickle.loads(pickle.dumps(ENCODER)).transform_rows(rows).toarray(), expected)


@pytest.mark.parametrize(
    "damage",
    [{"version": 2}, {"plain_fields": [{"kind": "code"}]}, {"plain_fields": [], "text_fields": []}],
)
def test_a_damaged_encoder_is_refused(damage):
    with pytest.raises(DamagedModelError):
        Encoder.from_json(ENCODER.to_json() | damage)


def test_reading_and_encoding_import_nothing_heavy():
    code = (
        "import sys; from counterpoise.tables import Encoder, read_table;"
        "table = read_table(b'a,b\\n1,x\\n'); Encoder.fit(table).transform(table.frame);"
        "print({'sklearn', 'scipy', 'pandas', 'pyarrow', 'fastexcel'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_label_that_looks_like_a_number_is_found_when_it_comes_back_as_one():
    encoder = Encoder.fit(
        as_table({"dose": ["0.50", "1.1", "1.10", "none given"]}, {"dose": "category"})
    )

    X = encoder.transform_rows([{"dose": dose} for dose in (0.5, 1.1, "1.10", "1.100")])

    assert_array_equal(X[:, 0], [0, 1, 2, nan])


def test_column_names_that_look_like_patterns_are_only_names():
    data = b'^a.*$,*,b\n"1,5",x,3\n\n"2,5",y,4\n'
    table = read_table(data)
    encoder = Encoder.fit(table)
    rows = [{"^a.*$": "1,5", "*": "x", "b": 3}, {"^a.*$": 2.5, "*": "y", "b": 4}]

    for X in (
        encoder.transform_rows(rows),
        encoder.transform(read_cells(data)),
        encoder.transform(as_table(rows).frame),
    ):
        assert X.tolist() == [[1.5, 0, 3], [2.5, 1, 4]]


@pytest.mark.parametrize(
    "upload",
    [
        b"a,b,c\n0.5,1200,1970-01-01\n",
        b"a;b;c\n0,5;1.200;1.1.1970\n",
        b"a;b;c\n0,5;1200;1.1.1970\n",
    ],
)
@pytest.mark.parametrize(
    "saved",
    [
        b"a;b;c\n0,5;1.200;02/01/1970\n1,234;7;13/01/1970\n",
        b'a,b,c\n0.5,"1,200",01/02/1970\n1.234,7,01/13/1970\n',
        b"a,b,c\n0.5,1200,1970-01-02\n1.234,7,1970-01-13\n,,\n,,\n",
    ],
)
def test_a_file_to_score_settles_its_own_spelling(upload, saved):
    encoder = Encoder.fit(read_table(upload))

    X = encoder.transform(read_cells(saved, columns=encoder.columns))

    assert X.tolist() == [[0.5, 1200, 1], [1.234, 7, 12]]


def test_a_column_that_had_stray_words_in_training_takes_new_ones_as_gaps():
    encoder = Encoder.fit(as_table({"x": [*(f"{n}.5" for n in range(30)), "about 7"]}))

    encoded = encoder.encode([{"x": "about 8"}, {"x": "2.5"}])

    assert_array_equal(encoded.X, [[nan], [2.5]])
    assert "'x'" in encoded.warnings[0]


def test_categories_that_only_their_case_tells_apart_stay_apart():
    encoder = Encoder.fit(as_table({"gene": ["AA", "Aa", "aa"], "sex": ["M", "m", "F"]}))

    X = encoder.transform_rows([{"gene": gene, "sex": "m"} for gene in ("AA", "Aa", "aa", "Ab")])

    assert_array_equal(X, [[0, 1], [1, 1], [2, 1], [nan, 1]])
    assert "'sex'" in encoder.warnings[0] and "'M', 'm'" in encoder.warnings[0]


def test_a_frame_may_have_a_column_without_a_name():
    table = as_table(pl.DataFrame({"": [5, 3], "x": [1.5, 2]}))

    assert table.frame.to_dict(as_series=False) == {"column_1": [5, 3], "x": [1.5, 2]}


@pytest.mark.parametrize("encoder", [ENCODER, DENSE], ids=["sparse", "dense"])
@pytest.mark.parametrize("empty", [[], TABLE.frame.clear(), TABLE.frame.clear().cast(pl.String)])
def test_no_rows_encode_to_an_empty_matrix(encoder, empty):
    assert encoder.encode(empty).X.shape == (0, encoder.n_features)


@pytest.mark.parametrize("guard", ["", "'"])
def test_an_apostrophe_before_a_formula_means_the_same_in_every_format(guard):
    encoder = Encoder.fit(as_table({f"{guard}+/-": [f"{guard}+ve", f"{guard}-ve"] * 5}))
    rows = [{"'+/-": "'+ve"}, {"'+/-": "'-ve"}]

    for data in (rows, read_cells(b"'+/-,n\n'+ve,1\n'-ve,2\n")):
        assert encoder.encode(data).X.tolist() == [[0], [1]]
