"""Many clients at a steady pace, each on its own connection, with the server's memory watched."""

import random
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from benchmarks.reliability.common import MIB, TREE, serve_model, table, total
from tests.fixtures.server import running_server

PAUSE_SECONDS = 1.0
MOST_GROWTH = 0.05
CSV, ROWS = table().write_csv(), table(10).to_dicts()


def upload_and_delete(http, on_table, rng):
    reply = http.post("/v1/datasets", content=CSV, headers={"Idempotency-Key": uuid.uuid4().hex})
    if reply.is_success:
        http.get(f"{reply.headers['location']}/rows")
        http.delete(reply.headers["location"])


def train(http, on_table, rng):
    http.post("/v1/models?wait=60", json=on_table | {"name": "m", "pipeline": TREE})


def move_decision(http, on_table, rng):
    http.put("/v1/models/m:1/decision", json={"rule": "threshold", "value": rng.random()})


def look_around(http, on_table, rng):
    http.get(rng.choice(["/v1/jobs?limit=5", "/v1/datasets", "/v1/models/m", "/metrics"]))


def predict_rows(http, on_table, rng):
    http.post("/v1/models/m/predict", json={"rows": ROWS[: rng.randint(1, 10)]})


def predict_file(http, on_table, rng):
    http.post("/v1/models/m:1/predict", content=CSV)


WEIGHTS = {
    predict_rows: 750,
    predict_file: 80,
    look_around: 140,
    upload_and_delete: 20,
    move_decision: 8,
    train: 2,
}


def keep_calling(url, on_table, seed, until):
    rng, statuses = random.Random(seed), Counter()
    hooks = {"response": [lambda reply: statuses.update([reply.status_code])]}
    # Without `verify`, each client would first load every certificate, for plain HTTP.
    with httpx.Client(
        base_url=url, timeout=300, trust_env=False, verify=False, event_hooks=hooks
    ) as http:
        while time.time() < until:
            time.sleep(rng.uniform(0, 2 * PAUSE_SECONDS))
            rng.choices(list(WEIGHTS), WEIGHTS.values())[0](http, on_table, rng)
    return statuses


def run(store, clients, seconds):
    """Keep many clients busy, and watch for errors and growing memory."""
    with running_server(**store, job_slots=1, model_cache_bytes=16 * MIB) as server:
        on_table, process = serve_model(server), psutil.Process(server.process.pid)
        until, own, children = time.time() + seconds, [], []
        with ThreadPoolExecutor(clients) as pool:
            calls = [
                pool.submit(keep_calling, server.url, on_table, c, until) for c in range(clients)
            ]
            for _ in range(10):
                time.sleep(seconds / 10)
                own.append(process.memory_info().rss // MIB)
                children.append(sum(c.memory_info().rss for c in process.children()) // MIB)
        statuses = sum((call.result() for call in calls), Counter())
        jobs = {
            status: total(server.http, "jobs", status=status) for status in ("succeeded", "failed")
        }
    print(f"{statuses.total():,} requests: {dict(statuses)}; jobs: {jobs}")
    print(f"MiB after each tenth of the time: server {own}, job process {children}")
    assert max(statuses) < 400 and not jobs["failed"]
    for sizes in (own, children):
        assert sizes[-1] <= (1 + MOST_GROWTH) * sizes[4], "Memory grew in the second half."
