"""A file's cells mean the same by every route, and what is only carried comes back as written."""

import csv
import io
import random
import subprocess

import polars as pl
import pytest

from counterpoise_service.client import Client
from tests.fixtures.server import COMMAND, environment
from tests.service.support import LINEAR, assert_problem, customers, upload
from tests.tables.writers import WRITERS, mixed_table

CARRIED = {
    "line": ["1001.10", "1001.2", "7"],
    "phone": ["+447900000001", "+447900000002", "+447900000003"],
    "loss": ["(151)", "1,200", "N/A"],
    "at": ["2024-03-01T10:00:00+02:00", "2024-03-01T10:01:00-05:00", "2024-03-02T00:00:00Z"],
    "day": ["13/03/2024", "01/03/2024", "02/03/2024"],
    "flag": ["TRUE", "False", "true"],
    "note": [" a ", "NA", "b"],
    "plain": ["1", "2", "3"],
    "usage": ["0.50", "1e0", "-999"],
}


def columns_of(text):
    rows = list(csv.DictReader(io.StringIO(text)))
    return {name: [row[name] for row in rows] for name in CARRIED}


def post(server, content, **params):
    reply = server.http.post("/v1/datasets", content=content, params=params)
    assert reply.status_code == 201, reply.text
    return reply.json()


def test_kept_columns_come_back_as_written(server, model, new_rows, tmp_path):
    path = tmp_path / "rows.csv"
    new_rows.head(3).with_columns(pl.DataFrame(CARRIED)).write_csv(path)
    dataset = post(server, path.read_bytes(), missing="-999")
    keep = [f"--keep={name}" for name in CARRIED]

    batch = server.run("batches", model=model["id"], dataset_id=dataset["id"], keep=list(CARRIED))
    command = [*COMMAND, "predict", model["id"], path, "--url", server.url, "--missing=-999", *keep]
    printed = subprocess.check_output(command, env=environment(), text=True)

    rows = f"/v1/datasets/{batch['dataset_id']}/rows"
    assert columns_of(server.http.get(rows).text) == columns_of(printed) == CARRIED
    assert server.http.get(rows, params={"format": "json"}).json()[0]["plain"] == 1


def test_a_resampling_carries_ignored_columns_as_written(server):
    lines = [f"{n}.10" for n in range(200)]
    dataset = upload(server, customers(200).with_columns(line=pl.Series(lines)))

    made = server.run("resamplings", dataset_id=dataset, target="churn", ignore=["line"])

    rows = csv.DictReader(
        io.StringIO(server.http.get(f"/v1/datasets/{made['dataset_id']}/rows").text)
    )
    assert all(row["line"] == lines[int(row["_parent"]) - 1] for row in rows)


def test_retyping_keeps_how_the_file_was_read(server):
    lines = [
        f"{n % 28 + 1:02}/04/2024;{n % 9 + 1}.{n:03};{-999 if n % 7 == 0 else f'{n},5'};"
        f"1,{n % 3}0;{'fault' if n % 9 > 6 else 'ok'}"
        for n in range(120)
    ]
    dataset = post(server, "\n".join(["day;speed;heat;line;state", *lines]), missing="-999")
    rows = "day;speed;heat;line\n02/04/2024;8.500;-999;1,10\n"

    def answer():
        model = server.run("models", dataset_id=dataset["id"], target="state", pipeline=LINEAR)
        reply = server.http.post(f"/v1/models/{model['id']}/predict", content=rows).json()
        return reply["probabilities"], reply["warnings"]

    with Client(server.url) as client:
        client.retype(dataset["id"], {"line": "category"})
        before = answer()
        as_text = client.retype(dataset["id"], dict.fromkeys(["day", "speed", "heat"], "text"))
        written = client.rows(as_text, limit=2).drop("state", "line").rows()
        back = client.retype(as_text, {"day": "datetime", "speed": "integer", "heat": "number"})

    assert written == [("01/04/2024", "1.000", None), ("02/04/2024", "2.001", "1,5")]
    assert [column.model_dump() for column in back.columns][:3] == dataset["columns"][:3]
    assert (back.id, answer(), before[1]) == (dataset["id"], before, [])


def test_a_placeholder_is_reported_by_its_code_and_can_be_taken_back(server):
    values = [-200.0 if n % 6 == 0 else 2 + n / 100 for n in range(60)]
    path = f"/v1/datasets/{upload(server, pl.DataFrame({'level': values, 'n': 1}))}"

    [warning] = server.http.get(path).json()["warning_details"]
    changes = {"types": {"level": "number"}, "missing": [], "placeholders": False}
    changed = server.http.patch(path, json=changes).json()

    assert (warning["code"], warning["fields"]["value"]) == ("placeholder_as_missing", "-200")
    assert (changed["warnings"], changed["columns"][0]["n_missing"]) == ([], 0)
    rows = server.http.get(f"{path}/rows", params={"format": "json"}).json()
    assert [row["level"] for row in rows] == values


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"types": {"plan": "number"}}, "column 'plan'"),
        ({"types": {"plam": "id"}}, "no column 'plam'"),
        ({"missing": ["0"]}, "`types`"),
        ({"choice": {"ignore": ["plam"]}}, "`choice`"),
    ],
)
def test_a_change_that_cannot_be_made_leaves_the_dataset(server, dataset_id, changes, named):
    path = f"/v1/datasets/{dataset_id}"
    before = server.http.get(path).json()

    assert_problem(server.http.patch(path, json=changes), 422, named)
    assert server.http.get(path).json() == before


def test_rows_of_gaps_keep_their_places(server, model):
    rows = "months,calls,usage,plan\n3,1,0.5,plus\n,,,\n\n40,9,1,basic\n,,,\n"
    path, headers = f"/v1/models/{model['id']}", {"content-type": "text/csv"}

    invoked = server.http.post(f"{path}/invocations", content=rows, headers=headers).json()
    predicted = server.http.post(f"{path}/predict", content=rows, headers=headers).json()

    assert (len(invoked["predictions"]), len(predicted["labels"])) == (4, 3)
    assert [warning["code"] for warning in predicted["warning_details"]] == ["last_rows_skipped"]


def damaged(content, rng):
    data, at = bytearray(content), rng.randrange(len(content))
    match rng.randrange(4):
        case 0:
            del data[at : at + rng.choice([1, 9, len(data)])]
        case 1:
            data[at:at] = rng.randbytes(rng.randint(1, 9))
        case 2:
            data[at : at + 4] = rng.choice([b"\xff\xff\xff\x7f", bytes(4), b'"\n,[', b"-1e9"])
        case _:
            for _ in range(rng.randint(1, 5)):
                data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
    return bytes(data)


@pytest.mark.parametrize("format", WRITERS)
def test_no_damaged_upload_is_the_servers_error(server, format):
    rng, content = random.Random(format), WRITERS[format](mixed_table(12))
    for _ in range(12):
        reply = server.http.post("/v1/datasets", content=damaged(content, rng))
        assert reply.status_code in (201, 413, 422), reply.text
        if reply.status_code == 201:
            path = f"/v1/datasets/{reply.json()['id']}"
            assert server.http.get(f"{path}/rows").status_code == 200
            server.http.delete(path)
