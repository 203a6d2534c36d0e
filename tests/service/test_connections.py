"""Clients that are slow, silent, proxied or cut off, over raw sockets."""

import json
import socket
import subprocess
from http.client import HTTPResponse
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

from counterpoise_service.access.keyring import Keyring
from counterpoise_service.access.orm import KeyRow
from counterpoise_service.api.caller import Caller
from counterpoise_service.database.rows import utc_now
from counterpoise_service.database.startup import open_database
from counterpoise_service.errors import UnauthorizedError
from counterpoise_service.settings import Settings
from tests.fixtures.server import COMMAND, environment, running_server
from tests.service.support import assert_problem, eventually


def connect(server, sending=b""):
    connection = socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2])), 120)
    connection.sendall(sending)
    return connection


def post_without_body(server, path, length, *headers):
    """Returns once the route has asked for the body."""
    lines = [f"POST {path} HTTP/1.1", "Host: localhost", f"Content-Length: {length}", *headers]
    connection = connect(server, "\r\n".join([*lines, "Expect: 100-continue", "", ""]).encode())
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    return connection


def reply_on(connection):
    with connection, HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, json.loads(reply.read())


@pytest.fixture(scope="module")
def noise():
    return pl.DataFrame(np.random.default_rng(0).random((200_000, 10))).write_ipc(None).getvalue()


def test_access_is_checked_again_when_the_body_comes_and_a_stop_answers_503(new_store):
    store, body = new_store(), b'{"name": "late", "scope": "admin"}'
    with running_server(**store, job_slots=0) as server:
        keyless = post_without_body(server, "/v1/datasets", 4)
        command = [*COMMAND, "keys", "create", "boss", "--scope", "admin"]
        secret = subprocess.check_output(command, env=environment(**store), text=True).strip()
        server.http.headers["Authorization"] = f"Bearer {secret}"
        key = server.http.post("/v1/keys", json={"name": "leaving", "scope": "admin"}).json()
        headers = f"Authorization: Bearer {key['secret']}", "Content-Type: application/json"
        leaving = post_without_body(server, "/v1/keys", len(body), *headers)

        server.http.delete(f"/v1/keys/{key['id']}")
        leaving.sendall(body)
        keyless.sendall(b"a\n1\n")

        assert (reply_on(leaving)[0], reply_on(keyless)[0]) == (401, 401)
        assert server.http.get("/v1/keys").json()["total"] == 2
        uploading = post_without_body(
            server, "/v1/datasets", 100, f"Authorization: Bearer {secret}"
        )
        server.process.terminate()
        status, problem = reply_on(uploading)
        assert (status, problem["type"]) == (503, "/problems/stopping")
    assert list((store["data_dir"] / "scratch").iterdir()) == []


def test_a_write_sees_a_revocation_that_its_process_has_not_heard_of(new_store):
    database = open_database(Settings(**new_store()))
    with database.of("red").write() as session:
        session.add(key := KeyRow(name="k", scope="write", digest="d", revoked_at=utc_now()))
    caller = Caller("red", SimpleNamespace(database=database, keys=Keyring(database)), "write", key)

    with pytest.raises(UnauthorizedError), caller.database.write():
        pass
    database.engine.dispose()


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "Via"])
def test_a_server_without_keys_is_closed_to_forwarded_requests(server, header):
    proxied = {header: "someone"}

    assert_problem(server.http.get("/v1/datasets", headers=proxied), 401, "proxy", "keys create")
    assert server.http.get("/ready", headers=proxied).status_code == 200


def test_a_redirect_keeps_the_callers_scheme_and_host(server):
    assert server.http.get("/v1/models/?limit=1").headers["location"] == "/v1/models?limit=1"


def test_clients_that_keep_the_server_waiting_are_cut_off(new_store, noise):
    store = new_store()
    with running_server(**store, job_slots=0, client_timeout_seconds=2) as server:
        id = server.http.post("/v1/datasets", content=noise).json()["id"]
        get = "GET {} HTTP/1.1\r\nHost: localhost\r\n\r\n"
        deaf = connect(server, get.format(f"/v1/datasets/{id}/rows?format=arrow").encode())
        assert deaf.recv(12) == b"HTTP/1.1 200"
        silent, halfway = connect(server), connect(server, b"GET /health HTTP/1.1\r\nHo")
        stalled = post_without_body(server, "/v1/datasets", 100)
        stalled.sendall(b"a,b\n")

        assert reply_on(stalled)[0] == 408
        with silent, halfway, deaf:
            assert silent.recv(1) == halfway.recv(1) == b""
            eventually(lambda: '/rows","status"' in server.log.read_text())
            # The connection answers 408 itself, and the route hears of it a moment later.
            eventually(lambda: not any((store["data_dir"] / "scratch").iterdir()))


def test_endless_headers_are_refused(server):
    start = b"GET /health HTTP/1.1\r\nLong: "

    assert reply_on(connect(server, start.ljust(2**20 + 1, b"a")))[0] == 431


def test_the_variable_that_kubernetes_sets_for_a_service_is_no_port(monkeypatch):
    monkeypatch.setenv("COUNTERPOISE_PORT", "tcp://127.0.0.1:80")

    assert (Settings().port, Settings(port=81).port) == (8000, 81)
