"""Requests a second and p99 under wrk, one server process each.

uv run python -m benchmarks.serving FOLDER [PART...] [--mlserver VENV] [--bentoml VENV]
"""

import argparse
import threading
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import numpy as np

from benchmarks.harness import print_row
from benchmarks.serving import cases, peers
from benchmarks.serving.load import wrk
from tests.fixtures.server import checked, running_server

JSON, ARROW = "application/json", "application/vnd.apache.arrow.stream"
CONNECTIONS = {1: 16, 1000: 4}
SECONDS = 3


def measure(name, url, body, n_rows, media_type=JSON):
    """Load the server, and return its answer to the body."""
    headers = {"content-type": media_type}
    answer = checked(httpx.post(url, content=body, headers=headers, timeout=60, trust_env=False))
    load = wrk(url, body, CONNECTIONS[n_rows], SECONDS, media_type)
    print_row(*name, n_rows, f"{load.rate:,.0f}", f"{load.p99_ms:.1f}")
    return answer


def side_by_side(server, place, mlserver, bentoml):
    case, url = place.name, f"{server.url}/v1/models/{place.name}/predict"
    for n_rows in CONNECTIONS:
        rows = cases.new_rows(place, n_rows)
        ours = measure((case, "Counterpoise, JSON"), url, cases.rows_body(rows), n_rows)
        tensors = cases.tensor_body(rows)
        if n_rows > 1:
            measure((case, "Counterpoise, Arrow"), url, cases.arrow_body(rows), n_rows, ARROW)
        if case in ("equal", "wide"):
            infer = f"{server.url}/v2/models/{case}/infer"
            measure((case, "Counterpoise, MLServer's body"), infer, tensors, n_rows)
        if mlserver:
            answer = measure(
                (case, "MLServer"), f"{mlserver}/v2/models/{case}/infer", tensors, n_rows
            )
            expected = ours["labels"] if case == "forest" else ours["probabilities"]["1"]
            np.testing.assert_allclose(answer["outputs"][0]["data"], expected, atol=1e-6)
        if bentoml and case == "equal":
            body = cases.as_json({"rows": rows.rows()})
            answer = measure((case, "BentoML"), f"{bentoml}/predict", body, n_rows)
            np.testing.assert_allclose(answer, ours["probabilities"]["1"], atol=1e-6)


@contextmanager
def repeating(work):
    stop = threading.Event()

    def repeat():
        while not stop.is_set():
            work()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def training(server):
    rows, y, _ = cases.table("equal")
    dataset = checked(server.http.post("/v1/datasets", content=rows.assign(rare=y).to_parquet()))
    booster = {
        "name": "gradient_boosting",
        "params": {"n_estimators": 10_000, "patience": None, "learning_rate": 0.001},
    }
    body = {"dataset_id": dataset["id"], "target": "rare", "pipeline": {"learner": booster}}
    job = checked(server.http.post("/v1/models", json=body | {"time_budget_s": 600}))
    while not checked(server.http.get(f"/v1/jobs/{job['id']}"))["message"]:
        time.sleep(0.1)
    time.sleep(2)
    yield
    assert checked(server.http.post(f"/v1/jobs/{job['id']}/cancel"))["status"] == "cancelled"


def disturbed(server, folder):
    """Single rows while the server does something else."""
    place, url = folder / "equal", f"{server.url}/v1/models/equal/predict"
    large = cases.rows_body(cases.new_rows(place, 100_000))
    model = (folder / "blend/ours.model").read_bytes()

    def load_model():
        new = checked(server.http.post("/v1/models/import", content=model))
        server.http.get(f"/v1/models/{new['id']}/ping").raise_for_status()

    def post_large():
        server.http.post(url, content=large).raise_for_status()

    others = {
        "nothing": ExitStack(),
        "100,000 JSON rows, one request after another": repeating(post_large),
        "importing and loading blends, one after another": repeating(load_model),
        "a training job": training(server),
    }
    print_row("Meanwhile", "Requests/s", "p99, ms", "Longest, ms")
    for name, other in others.items():
        with other:
            load = wrk(url, cases.rows_body(cases.new_rows(place, 1)), CONNECTIONS[1], SECONDS)
        print_row(name, f"{load.rate:,.0f}", f"{load.p99_ms:.1f}", f"{load.max_ms:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the fitted models are kept")
    parser.add_argument("parts", nargs="*", default=[*cases.CASES, "disturbed"])
    parser.add_argument("--mlserver", type=Path)
    parser.add_argument("--bentoml", type=Path)
    given = parser.parse_args()
    folder = given.folder.absolute()
    needed = {*given.parts, *(("equal", "blend") if "disturbed" in given.parts else ())}
    places = [cases.prepare(folder, case) for case in cases.CASES if case in needed]
    with ExitStack() as stack:
        server = stack.enter_context(running_server(warm_up=False))
        for place in places:
            content = (place / "ours.model").read_bytes()
            checked(server.http.post(f"/v1/models/import?name={place.name}", content=content))
        mlserver = given.mlserver and stack.enter_context(peers.mlserver(given.mlserver, places))
        bentoml = given.bentoml and stack.enter_context(
            peers.bentoml(given.bentoml, folder / "equal")
        )
        print_row("Model", "Server", "Rows", "Requests/s", "p99, ms")
        for place in places:
            if place.name in given.parts:
                side_by_side(server, place, mlserver, bentoml)
        if "disturbed" in given.parts:
            disturbed(server, folder)


if __name__ == "__main__":
    main()
