import httpx
import numpy as np
import pandas as pd
import pytest
from polars.testing import assert_frame_equal

from counterpoise.tables import as_table
from counterpoise_service.client import Client, JobCancelledError, ServerError, UnreachableError
from counterpoise_service.client import connection as connection_module
from tests.service.support import ENDLESS, LINEAR, customers, predict


@pytest.fixture
def client(server):
    with Client(server.url) as client:
        yield client


@pytest.fixture
def pauses(monkeypatch):
    monkeypatch.setattr(connection_module.time, "sleep", (pauses := []).append)
    return pauses


def test_paths_frames_and_dicts_give_the_same_table_and_answers(server, client, model, tmp_path):
    frame = customers(50)
    frame.write_csv(path := tmp_path / "rows.csv")
    expected = predict(server, "shared", frame.to_dicts())

    for data in (path, str(path), frame, frame.to_pandas(), frame.to_dicts()):
        assert_frame_equal(client.rows(client.upload(data)), frame)
        assert client.predict("shared", data).model_dump(exclude_unset=True) == expected


def test_rows_and_options_may_hold_the_scalars_of_numpy_and_pandas(client, model):
    plain = {"months": 3, "calls": 4.5, "usage": None, "plan": "plus"}
    boxed = {"months": np.int64(3), "calls": np.float32(4.5), "plan": np.str_("plus")}
    rule = {"rule": "threshold", "value": np.float32(0.25)}

    rows = [boxed | {"usage": gap, "at": pd.Timestamp(0)} for gap in (pd.NA, pd.NaT, np.nan)]

    expected = client.predict("shared", [plain] * 3, threshold=0.25)
    assert client.predict("shared", rows, decision=rule) == expected
    with_ids = [row | {"id": 10**20} for row in rows]
    assert client.predict("shared", with_ids, decision=rule) == expected


def test_training_reports_progress_and_returns_a_typed_model(server, dataset_id):
    heard = []
    with Client(server.url, progress=heard.append) as client:
        model = client.train(dataset_id, "churn", name="typed", pipeline=LINEAR)

        assert (heard[-1].status, heard[-1].result) == ("succeeded", f"/v1/models/{model.id}")
        assert client.models.get("typed:1") == model
        assert [listed.metrics for listed in client.models.list(name="typed")] == [model.metrics]
        assert client.explain(model, customers(2)).label == "yes"
        assert client.curve(model).recall[0] == 1


def test_figures_of_each_class_follow_the_decision(client, model, regression_model):
    moved = client.models.import_file(client.models.export("shared"), "by-class")
    client.set_decision(moved, {"rule": "threshold", "value": 0.9})

    no, yes = client.models.classes(moved)

    metrics = client.models.get(moved).metrics
    assert (no.label, yes.label, no.n_rows + yes.n_rows) == ("no", "yes", 600)
    assert yes.recall.value == pytest.approx(metrics["recall"].value)
    assert no.recall.value == pytest.approx(metrics["specificity"].value)
    assert yes.recall.value < model["metrics"]["recall"]["value"]
    assert client.models.classes("spend") == []


def test_error_carries_the_servers_message(client):
    with pytest.raises(ServerError, match="no model 'a b'") as raised:
        client.models.get("a b")

    assert (raised.value.status, raised.value.type) == (404, "/problems/not-found")


def test_interrupt_cancels_the_job(server, dataset_id):
    def interrupt(job):
        heard.append(job)
        raise KeyboardInterrupt

    heard = []
    with Client(server.url, progress=interrupt) as client, pytest.raises(KeyboardInterrupt):
        client.train(dataset_id, "churn", **ENDLESS)

    with Client(server.url) as client, pytest.raises(JobCancelledError):
        client.wait(heard[0])


def test_retries_send_the_whole_file_under_one_idempotency_key(server, tmp_path, pauses):
    (path := tmp_path / "a.csv").write_text(customers(20).write_csv())
    seen, real = [], httpx.HTTPTransport()

    def flaky(request):
        seen.append((request.headers["idempotency-key"], request.read()))
        if len(seen) == 1:
            raise httpx.ReadError("reset")
        if len(seen) == 2:
            return httpx.Response(503, headers={"Retry-After": "7"})
        return real.handle_request(request)

    with Client(server.url, transport=httpx.MockTransport(flaky)) as client, real:
        assert client.upload(path).n_rows == client.upload(path).n_rows == 20

    assert seen[:3] == [(seen[0][0], path.read_bytes())] * 3
    assert seen[3][0] != seen[0][0]
    assert pauses == [0.25, 7]


def test_deletion_whose_reply_is_lost_takes_only_one_version(server, client, model, pauses):
    for _ in range(2):
        client.models.import_file(client.models.export("shared"), "twice")

    def lose_the_first_reply(request):
        reply = real.handle_request(request)
        if request.method == "DELETE" and not pauses:
            raise httpx.ReadError("reset")
        return reply

    flaky = Client(server.url, transport=httpx.MockTransport(lose_the_first_reply))
    with httpx.HTTPTransport() as real, pytest.raises(ServerError, match="may have been deleted"):
        flaky.models.delete("twice")

    assert [listed.version for listed in client.models.list(name="twice")] == [1]


def test_silent_server_is_named_after_the_last_retry(pauses):
    def refuse(request):
        raise httpx.ConnectError("refused")

    client = Client("http://user:secret@127.0.0.1:1", transport=httpx.MockTransport(refuse))

    with pytest.raises(UnreachableError, match=r"from 127\.0\.0\.1:1 "):
        client.methods()
    assert pauses == [0.25, 0.5, 1, 2]


def test_a_pandas_frame_keeps_its_index_and_categories(client, tmp_path):
    days = pd.date_range("2024-01-01", periods=30).repeat(2)
    frame = pd.DataFrame({"day": days, "shop": [7, 8] * 30, "plan": [1, 2, 3] * 20})
    frame = frame.astype({"plan": "category"}).set_index(["day", "shop"])
    frame.to_parquet(path := tmp_path / "saved.parquet")
    wanted = {"plan": "category", "day": "datetime", "shop": "id"}

    for table in (client.upload(frame), as_table(frame), as_table(path, {"plan": "category"})):
        assert {column.name: column.type for column in table.columns} == wanted
