"""However a long JSON body is read, it says what the standard library's parser finds in it."""

import json
import random

import numpy as np
import polars as pl
import pytest

from counterpoise.errors import InputError, LimitError
from counterpoise.tables import Column
from counterpoise_service.predictions import json_rows, long_json, parsing
from counterpoise_service.predictions.json_numbers import list_as_array
from counterpoise_service.predictions.parsing import LONG_BYTES, parse_json
from counterpoise_service.protocols import tensors

COLUMNS = [Column(name="amount", type="number"), Column(name="shop", type="category")]
AMOUNTS = [0, -3, 0.1 + 0.2, 1e-320, -1.7e308, 2**70 + 1, None, float("nan")]
SHOPS = ["a, b", "null", "é", " ", -7, True, None]


@pytest.fixture
def all_bodies_are_long(monkeypatch):
    monkeypatch.setattr(parsing, "LONG_BYTES", 16)
    monkeypatch.setattr(long_json, "PIECE_BYTES", 24)
    monkeypatch.setattr(json_rows, "LEAST_ROWS", 2)
    monkeypatch.setattr(json_rows, "BLOCK_BYTES", 200)
    monkeypatch.setattr(tensors, "LONG_DATA_BYTES", 8)


def sales(n_rows):
    return [
        {"Shop": SHOPS[at % 7], "unused": at / 7, "amount": AMOUNTS[at % 8]} for at in range(n_rows)
    ]


def assert_same_cells(frame, rows):
    amounts, shops = ([row[name] for row in rows] for name in ("amount", "Shop"))
    np.testing.assert_array_equal(frame["amount"], np.array(amounts, float))
    for found, shop in zip(frame["shop"], shops, strict=True):
        assert shop == (json.loads(found) if isinstance(shop, int | float) else found)


@pytest.mark.parametrize(
    "row",
    [{"a": 1.5}, [1, None], {"a": "},{"}, {"a": [{"b": 1}, {"b": 2}]}, [[1], [2]], "[[1],[2]]"],
)
@pytest.mark.parametrize("before", [{}, {"matrix": [[0, 1], [1, 0]]}, {"note": "[{"}])
def test_json_in_pieces_is_the_json_whole(row, before):
    document = {**before, "rows": [row] * (LONG_BYTES // 8), "after": [{"z": 1}]}
    body = json.dumps(document).encode()

    assert parse_json(body) == document
    with pytest.raises(InputError, match="not valid JSON"):
        parse_json(body[:-1])


@pytest.mark.parametrize("layout", [{}, {"separators": ",:"}, {"indent": 2}])
def test_rows_of_one_layout_come_as_a_frame(all_bodies_are_long, layout):
    rows = sales(56)
    body = json.dumps({"decision": {}, "rows": rows}, ensure_ascii=False, **layout).encode()

    found = parse_json(body, 56, COLUMNS)

    assert (found["decision"], found["rows"].columns) == ({}, ["amount", "shop"])
    assert_same_cells(found["rows"], rows)
    with pytest.raises(LimitError):
        parse_json(body, 55, COLUMNS)


@pytest.mark.parametrize("at", [0, 10, 19])
@pytest.mark.parametrize(
    "odd",
    [
        '{"Shop": "a", "unused": 1, "amount": "1.234"}',
        '{"Shop": "a", "unused": 1, "amount": true}',
        '{"Shop": 1.0E7, "unused": 1, "amount": 2}',
        '{"Shop": -0, "unused": 1, "amount": 2}',
        '{"Shop": "a", "unused": 1, "amount": 2, "amount": 3}',
        '{"Shop": "a", "amount": 2, "unused": 1}',
        '{"Shop": "a\\"b", "unused": 1, "amount": 2}',
        '{"Shop": "a", "unused": {"amount": 1}, "amount": 2}',
        '{"Shop": "a", "unused": 1}',
        "{}",
        "7",
    ],
)
def test_one_odd_row_leaves_all_as_they_were_sent(all_bodies_are_long, odd, at):
    rows = ['{"Shop": "a", "unused": 1, "amount": 2}'] * 20
    rows[at] = odd
    body = f"[{', '.join(rows)}]".encode()

    assert parse_json(body, columns=COLUMNS) == json.loads(body)


def damaged(body, n_times):
    rng = random.Random(0)
    for _ in range(n_times):
        at = rng.randrange(len(body))
        new = rng.choice(["", *'"\\,:{}[]-+.0e n\n'])
        yield body[:at] + new.encode() + body[at + rng.randrange(2) :]


def test_damaged_rows_are_refused_or_read_as_the_standard_library_does(all_bodies_are_long):
    n_frames = 0
    for body in damaged(json.dumps(sales(16)).replace("\\u00e9", "e").encode(), 1000):
        try:
            expected = json.loads(body)
        except ValueError:
            with pytest.raises(InputError, match="not valid JSON"):
                parse_json(body, columns=COLUMNS)
            continue
        if isinstance(found := parse_json(body, columns=COLUMNS), pl.DataFrame):
            assert_same_cells(found, expected)
            n_frames += 1

    assert n_frames > 30


def test_json_of_any_shape_is_refused_or_read_as_the_standard_library_does(all_bodies_are_long):
    rows = [{"a": [1, [], {}], 'b"]': "x\\", "c": {"d": list(range(12))}}, "long" * 9, [[0]] * 9]
    n_read = 0
    for body in damaged(json.dumps({"key" * 9: rows, "e": [], "f": {"g": rows}}).encode(), 3000):
        try:
            expected = json.loads(body)
        except ValueError:
            with pytest.raises(InputError, match="not valid JSON"):
                parse_json(body)
        else:
            assert parse_json(body) == expected
            n_read += 1

    assert n_read > 500


def test_json_that_takes_far_more_memory_than_text_is_refused():
    with pytest.raises(LimitError, match="100,000 fields"):
        parse_json(json.dumps(dict.fromkeys(range(110_000))).encode())
    with pytest.raises(LimitError, match="too many lists"):
        parse_json(b"[" + b"[[[[[]]]]]," * 410_000 + b"0]")


def tensor_cells(data, size, datatype="FP64"):
    tensor = {"name": "x", "data": "DATA", "shape": [size], "datatype": datatype}
    body = json.dumps({"inputs": [tensor]}).replace('"DATA"', data)
    return tensors.read_request(body.encode(), len(body), 10)[1][0][2]


@pytest.mark.parametrize("layout", [{}, {"separators": ",:"}, {"indent": 2}])
def test_long_tensor_keeps_every_digit_and_gap(all_bodies_are_long, layout):
    amounts, ids = [None, *AMOUNTS, None], [2**62 + 1, 2**62 + 2]

    found = tensor_cells(json.dumps(amounts, **layout), 10)

    np.testing.assert_array_equal(np.array(found, float), np.array(amounts, float))
    assert tensor_cells(json.dumps(ids, **layout), 2, "INT64") == ids


@pytest.mark.parametrize("data", ["[1.5,,2.5,null]", "[1.5,2 5,3.5,4]", "[1.5,2.5,x,4.5]"])
def test_long_tensor_that_is_no_json_is_refused(all_bodies_are_long, data):
    with pytest.raises(InputError, match="not valid JSON"):
        tensor_cells(data, 4)


def test_long_tensor_of_too_many_values_is_refused_unread(all_bodies_are_long):
    unreadable = f"[{'1,' * 10}x]"

    with pytest.raises(InputError, match="11 values"):
        tensor_cells(unreadable, 10)
    with pytest.raises(LimitError, match="10 rows"):
        tensor_cells(unreadable, 11)


def test_numbers_are_the_floats_that_python_reads():
    rng = np.random.default_rng(0)
    floats = rng.integers(1 << 63, size=20_000).view(float)
    texts = [
        repr(x) for x in [*floats[np.isfinite(floats)].tolist(), *rng.normal(size=9999).tolist()]
    ]
    for n_digits in range(1, 24):
        for digits in rng.integers(10, size=(1000, n_digits)).tolist():
            texts.append(f"-0.{''.join(map(str, digits))}E{rng.integers(-30, 30):+}")
    # Halfway between two floats, and next to that.
    texts += [f"{2**53 + n}" for n in range(9)] + [f"{2**51}.{n}" for n in (24, 25, 26, 75)]
    texts += ["-0", "0e999", "1e23", "5e-324", "1e-" + "9" * 30, "0." + "0" * 400 + "1e401"]

    found = list_as_array(f"[{','.join(texts)}]".encode(), len(texts))

    assert found.tobytes() == np.array([float(text) for text in texts]).tobytes()


@pytest.mark.parametrize("names", [["amount"], ["shop"]])
def test_rows_of_only_numbers_or_only_text_come_as_a_frame(all_bodies_are_long, names):
    body = json.dumps([{"amount": at / 3, "shop": f"s{at}"} for at in range(50)]).encode()

    found = parse_json(body, columns=[column for column in COLUMNS if column.name in names])

    assert found.equals(pl.DataFrame(json.loads(body)).select(names))
