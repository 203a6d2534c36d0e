import gzip
import json
import os
from datetime import UTC, date, datetime

import boto3
import polars as pl
import psycopg
import pytest
from moto.server import ThreadedMotoServer
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from counterpoise import Query, read_table
from counterpoise.errors import InputError, TableError
from counterpoise_service.cli.app import build
from counterpoise_service.client import Client, ServerError
from tests.service.support import LINEAR, customers

ROWS = customers(120)


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture
def command(server):
    def invoke(*arguments):
        arguments = [*map(str, arguments), "--url", server.url]
        result = CliRunner().invoke(build(), arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def named(client, name):
    return [dataset.id for dataset in client.datasets.list() if dataset.name == name]


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    """A bucket on a local S3 server, and an environment that leads every client only there."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    absent = str(tmp_path_factory.mktemp("aws") / "absent")
    variables = {
        "AWS_ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()),
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_REGION": "us-east-1",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": absent,
        "AWS_SHARED_CREDENTIALS_FILE": absent,
    }
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            patch.delenv(name)
        for name, value in variables.items():
            patch.setenv(name, value)
        s3 = boto3.client("s3", endpoint_url=variables["AWS_ENDPOINT_URL"])
        s3.create_bucket(Bucket="tables")
        objects = {
            "whole.csv": ROWS.write_csv().encode(),
            "whole.arrow": ROWS.write_ipc(None).getvalue(),
            "days/part-2.csv.gz": gzip.compress(ROWS[:50].write_csv().encode()),
            "days/part-10.csv.gz": gzip.compress(ROWS[50:].write_csv().encode()),
            "days/_SUCCESS": b"",
            "export.csv": b'Sales\r\n\r\nnote;amount\r\n"a\nb";1,5\r\nc;2,5\r\n',
            "regions/region=north/a.csv": b"x,y\n1,2\n",
            "regions/region=south/a.csv": b"x,y\n3,4\n",
            "windows.csv": "city,n\nMálaga,1\n".encode("cp1252"),
            "years/_SUCCESS": b"",
        }
        for key, content in objects.items():
            s3.put_object(Bucket="tables", Key=key, Body=content)
        ROWS.write_parquet("s3://tables/whole.parquet")
        ROWS[:50].write_parquet("s3://tables/years/year=2023/0.parquet")
        ROWS[50:].write_parquet("s3://tables/years/year=2024/0.parquet")
        yield "s3://tables"
    server.stop()


@pytest.mark.parametrize("key", ["whole.csv", "whole.parquet", "whole.arrow", "days/", "days/*.gz"])
def test_objects_are_read_by_the_library_and_the_client(bucket, client, key):
    assert_frame_equal(read_table(f"{bucket}/{key}").frame, ROWS)
    assert_frame_equal(client.rows(client.upload(f"{bucket}/{key}")), ROWS)


@pytest.mark.parametrize("key", ["years/", "years/*/*.parquet"])
def test_a_prefix_gives_its_partitions_as_columns(bucket, key):
    expected = ROWS.with_columns(year=pl.Series([2023] * 50 + [2024] * 70))

    assert_frame_equal(read_table(f"{bucket}/{key}").frame, expected)


def test_text_objects_are_read_like_files(bucket):
    assert read_table(f"{bucket}/export.csv").frame.rows() == [("a\nb", 1.5), ("c", 2.5)]
    assert read_table(f"{bucket}/regions/").frame.rows() == [(1, 2, "north"), (3, 4, "south")]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("absent.csv", "no such object"),
        ("years", "ends in a slash"),
        ("absent/", "absent/"),
        ("absent/*.csv", "absent/"),
        ("windows.csv", "UTF-8 text. Download it"),
    ],
)
def test_an_object_that_cannot_be_read_is_named(bucket, key, message):
    with pytest.raises(TableError, match=message):
        read_table(f"{bucket}/{key}")


def test_the_server_takes_an_address_for_mere_text(bucket, server):
    reply = server.http.post("/v1/datasets", content=f"{bucket}/whole.csv")

    assert reply.status_code == 422 or reply.json()["n_rows"] == 1


@pytest.fixture(scope="module")
def sales(postgresql):
    with psycopg.connect(url := postgresql.new_database()) as connection:
        types = {pl.Int64: "bigint", pl.Float64: "float8", pl.String: "text"}
        columns = ", ".join(f"{name} {types[dtype]}" for name, dtype in ROWS.schema.items())
        connection.execute(f"create table customers ({columns})")
        with connection.cursor().copy("copy customers from stdin with (format csv)") as copy:
            copy.write(ROWS.write_csv(include_header=False))
    return url


def test_a_query_gives_its_rows(sales, client):
    query = Query("select * from customers where churn not like '% :x'", sales)

    assert_frame_equal(read_table(query).frame, ROWS)
    assert_frame_equal(client.rows(client.upload(query)), ROWS)
    assert sales not in repr(query)


def test_postgresqls_types_keep_their_values(sales):
    sql = """
        select case when n > 150 then n * 1.25::numeric(6, 2) end as late,
            n / 3.0 as third,
            case when n = 1 then 1 else 0.125 end as scales,
            date '2024-01-01' + n as day,
            timestamptz '2024-01-01 12:00+02' + n * interval '1 hour' as moment,
            n * interval '1 minute' as waited,
            time '02:30' as clock,
            n % 2 = 0 as is_even,
            md5(n::text)::uuid as token,
            case when n = 1 then '{"city": "Oslo"}' else '{"floor": 2}' end::jsonb as address,
            array[n, 0.5]::float8[] as vector,
            null as nothing
        from generate_series(1, 200) as n
    """

    assert read_table(Query(sql, sales)).frame.row(-1, named=True) == {
        "late": 250,
        "third": pytest.approx(200 / 3),
        "scales": 0.125,
        "day": date(2024, 7, 19),
        "moment": datetime(2024, 1, 9, 18, tzinfo=UTC),
        "waited": 12_000,
        "clock": 9000,
        "is_even": True,
        "token": "3644a684-f98e-a8fe-223c-713b77189a77",
        "address.city": None,
        "address.floor": 2,
        "vector[0]": 200,
        "vector[1]": 0.5,
        "nothing": None,
    }


def test_a_query_commits_nothing(sales):
    read_table(Query("delete from customers returning *", sales))

    assert read_table(Query("select * from customers", sales)).n_rows == ROWS.height


def test_a_failure_gives_the_databases_reason_and_no_password(sales, postgresql):
    with pytest.raises(TableError, match='relation "custmers" does not exist'):
        read_table(Query("select * from custmers", sales))
    with pytest.raises(TableError, match="password") as refusal:
        read_table(Query("select 1", sales.replace(postgresql.password, "not-this")))
    assert "not-this" not in str(refusal.value)
    with pytest.raises(TableError, match="needs a query") as refusal:
        read_table(sales)
    assert postgresql.password not in str(refusal.value)


def test_commands_take_every_kind_of_place(command, model, bucket, sales, tmp_path):
    ROWS[:50].write_csv(tmp_path / "1.csv")
    ROWS[50:].write_csv(tmp_path / "2.csv")
    expected = command("predict", "shared", f"{bucket}/whole.csv")

    assert expected.count("\n") == ROWS.height + 1
    for place in ([tmp_path], [tmp_path / "*.csv"], [sales, "--query", "table customers"]):
        assert command("predict", "shared", *place) == expected
    with pytest.raises(InputError, match="among the input"):
        command("predict", "shared", tmp_path / "*.csv", "-o", tmp_path / "scores.csv")


def test_a_command_run_twice_stores_its_table_once(command, client, tmp_path):
    (folder := tmp_path / "twice").mkdir()
    ROWS[:50].write_csv(folder / "1.csv")
    ROWS[50:].write_csv(folder / "2.csv")

    def resampled(target="churn"):
        return json.loads(command("resample", folder, "--target", target, "--json"))

    resampled()
    (folder / "1.csv").touch()
    resampled()
    with pytest.raises(ServerError, match="chrun"):
        resampled("chrun")

    assert len(named(client, "twice")) == 1


def test_only_the_same_reading_of_the_same_file_is_reused(client):
    def stored(content=b"zip,n\n10115,1\n20095,2\n", reuse=True, **options):
        return client.upload(content, reuse=reuse, **options).id

    first = stored()

    assert stored() == first
    assert first not in (
        stored(b"zip,n\n10115,1\n20095,3\n"),
        stored(types={"zip": "category"}),
        stored(name="other"),
        stored(reuse=False),
    )
    client.retype(first, {"zip": "category"})
    assert stored() != first


def test_work_uploads_a_frame_by_itself(client, tmp_path):
    frame = ROWS.with_columns(usage=pl.when(pl.int_range(120) < 9).then(-9999).otherwise("usage"))
    frame.write_csv(path := tmp_path / "misspelt.csv")

    with pytest.warns(UserWarning, match="-9999"):
        model = client.train(frame.to_pandas(), "churn", name="from-frame", pipeline=LINEAR)
        batch = client.score(model, frame.to_pandas())
        with pytest.raises(ServerError, match="chrun"):
            client.train(str(path), "chrun")

    assert client.datasets.get(model.dataset_id).n_rows == ROWS.height
    assert client.rows(batch.dataset_id).height == ROWS.height
    assert not named(client, "misspelt.csv")
    with pytest.raises(ServerError, match="no dataset"):
        client.train("0" * 32, "churn")
