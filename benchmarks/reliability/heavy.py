"""Costly requests, and how long a probe and a one-row prediction wait meanwhile."""

import gzip
import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection

import psutil

from benchmarks.reliability.common import MIB, serve_model, serve_wide_model, table
from benchmarks.reliability.sizes import peak_bytes
from tests.fixtures.server import running_server

PREDICT, EXPLAIN = "/v1/models/m/predict", "/v1/models/m/explain"
FOREST = {"learner": {"name": "random_forest"}}


def cases():
    rows = table(100_000).drop("y")
    by_column = json.dumps({"inputs": {c.name: c.to_list() * 10 for c in rows}}).encode()
    records = b'{"rows":[%b]}' % b",".join([rows.write_json().encode()[1:-1]] * 10)
    unknown = json.dumps({f"u{at}": 0 for at in range(900_000)}).encode()
    return {
        "Nothing else": [],
        "12 MB of unknown fields to explain": [(EXPLAIN, unknown)],
        "2 MB of `ignore`": [("/v1/models", b'{"ignore":[%b0]}' % (b"0," * MIB))],
        "240,000 bad values in `ignore`": [("/v1/models", b'{"ignore":[%b0]}' % (b"0," * 240_000))],
        "Two gzip bodies of 100,000 rows": [
            (PREDICT, gzip.compress(b"x0,x1,x2\n" + b"0.12345,1.12345,2.12345\n" * 100_000))
        ]
        * 2,
        "1,000,000 JSON rows": [(PREDICT, records)],
        "The same, with a fault at the end": [(PREDICT, records[:-2] + b"x]}")],
        "The same by column, for MLflow": [("/v1/models/m/invocations", by_column)],
        "50,000 rows of 200 classes": [("/v1/models/wide/predict", b"x\n" + b"1\n" * 50_000)],
    }


def call(server, path, body=None):
    """The status. Unlike httpx, this takes next to none of the time that is being measured."""
    headers = {"Content-Type": "application/json"} if body and body[:1] == b"{" else {}
    with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
        connection.request("POST" if body else "GET", path, body, headers)
        reply = connection.getresponse()
        while reply.read(MIB):
            pass
        return reply.status


def longest_wait(server, is_over):
    one_row, longest = json.dumps({"rows": table(1).to_dicts()}).encode(), 0.0
    while True:
        for path, body in (("/ready", None), (PREDICT, one_row)):
            start = time.perf_counter()
            assert call(server, path, body) == 200
            longest = max(longest, time.perf_counter() - start)
        if is_over():
            return longest
        time.sleep(0.005)


def run(store):
    """Send costly requests, and time small ones beside them."""
    with running_server(**store) as server:
        server.run("models", **serve_model(server), name="m", pipeline=FOREST)
        serve_wide_model(server)
    with running_server(**store, job_slots=0) as server, ThreadPoolExecutor(2) as pool:
        for name, requests in cases().items():
            # The first time round loads the model, its libraries and its kernels.
            for _ in range(2):
                start = time.perf_counter()
                calls = [pool.submit(call, server, *request) for request in requests]
                calls = calls or [pool.submit(time.sleep, 1)]
                longest = longest_wait(server, partial(_are_done, calls))
            seconds, statuses = time.perf_counter() - start, [c.result() for c in calls]
            print(f"{name}: {statuses} in {seconds:.2f} s; longest wait {longest * 1000:.0f} ms")
        print(f"Peak memory: {peak_bytes(server) // MIB} MiB")
        abandon_explanations(server)


def _are_done(calls):
    return not wait(calls, timeout=0).not_done


def abandon_explanations(server):
    body = json.dumps({"rows": table(1000).to_dicts()}).encode()
    head = f"POST {EXPLAIN} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    process, port = psutil.Process(server.process.pid), int(server.url.rpartition(":")[2])
    start = time.perf_counter()
    assert call(server, EXPLAIN, body) == 200
    print(f"One explanation of 1,000 rows: {time.perf_counter() - start:.2f} s")
    with ExitStack() as stack:
        for _ in range(60):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            connection.sendall(head.encode() + body)
        until = time.perf_counter() + 1
        longest = longest_wait(server, lambda: time.perf_counter() > until)
    before = sum(process.cpu_times()[:2])
    time.sleep(3)
    spent = sum(process.cpu_times()[:2]) - before
    print(f"60 of them: longest wait {longest * 1000:.0f} ms; {spent:.2f} s of work once abandoned")
    assert spent < 1
