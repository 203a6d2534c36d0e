"""What a request may cost, and what becomes of work that nobody waits for."""

import asyncio
import gc
import gzip
import json
import math
import threading
import tracemalloc
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from pydantic import ValidationError
from starlette.requests import ClientDisconnect, Request

import counterpoise
from counterpoise.errors import LimitError
from counterpoise.method import PipelineSpec
from counterpoise.search import TrainSpec
from counterpoise_service.predictions import cache as caching
from counterpoise_service.predictions.cache import ModelCache, read_model
from counterpoise_service.predictions.gil_yielding import yield_gil
from counterpoise_service.predictions.inputs import NO_OPTIONS, Body, read_rows
from counterpoise_service.predictions.memory import bytes_held
from counterpoise_service.predictions.sizes import check_size
from counterpoise_service.predictions.workload import Queues, Workload
from counterpoise_service.settings import Settings
from tests.service.support import LINEAR, assert_problem, customers, eventually, predict


def request_in(queues):
    """A request whose body has been read, and the event that hangs its caller up."""
    gone = asyncio.Event()

    async def receive():
        await gone.wait()
        return {"type": "http.disconnect"}

    caller = SimpleNamespace(services=SimpleNamespace(queues=queues))
    return Request({"type": "http", "caller": caller}, receive), gone


def test_abandoned_work_stops_or_never_starts_and_short_work_passes_it():
    started, queues = [], Queues()

    def endless():
        started.append(True)
        eventually(yield_gil)

    async def run(request, seconds, step):
        with Workload(request) as work:
            return await work.run(seconds, step)

    async def scenario():
        requests = [request_in(queues) for _ in range(10)]
        tasks = [asyncio.create_task(run(request, math.inf, endless)) for request, _ in requests]
        await asyncio.to_thread(eventually, lambda: len(started) == 2)
        assert await run(request_in(queues)[0], 0.01, lambda: "short") == "short"
        for _, gone in requests:
            gone.set()
        return await asyncio.gather(*tasks, return_exceptions=True)

    assert {type(end) for end in asyncio.run(scenario())} == {ClientDisconnect}
    assert len(started) == 2


@pytest.mark.parametrize(("n_rows", "queue"), [(10, "scoring"), (300_000, "scoring-long")])
def test_a_compressed_body_is_queued_by_its_real_size(database, model, n_rows, queue):
    class Watched(Body):
        def read(self, *arguments):
            return super().read(*arguments), threading.current_thread().name

    content = gzip.compress(b"months,calls,usage,plan\n" + b"1,2,0.5,basic\n" * n_rows)
    served = read_model(database, model["id"])

    async def scenario():
        with Workload(request_in(Queues())[0]) as work:
            body = Watched(content, False, NO_OPTIONS, Settings())
            return await read_rows(work, body, served.model)

    asked, thread = asyncio.run(scenario())
    assert (len(asked.rows), thread.partition("_")[0]) == (n_rows, queue)


@pytest.mark.parametrize(
    ("n_columns", "n_classes", "most", "named"),
    [(3, 200, 50_000, "200 classes.*PROBABILITIES"), (1000, 2, 100_000, "1,000 columns.*CELLS")],
)
def test_wide_models_take_fewer_rows(n_columns, n_classes, most, named):
    model = SimpleNamespace(columns=range(n_columns), classes=range(n_classes))

    check_size(most, model, Settings())
    with pytest.raises(LimitError, match=named):
        check_size(most + 1, model, Settings())


def test_a_reply_in_pieces_is_the_same_reply(server, model):
    rows = customers(20_000, seed=5).drop("spend", "churn")
    last = predict(server, "shared", rows[-3:].to_dicts())

    whole = server.http.post("/v1/models/shared/predict", content=rows.write_csv()).json()
    records = server.http.post("/v1/models/shared/invocations", content=rows.write_csv()).json()

    assert whole["labels"][19_997:] == last["labels"]
    assert whole["probabilities"]["yes"][19_997:] == last["probabilities"]["yes"]
    assert [r["probability_yes"] for r in records["predictions"]] == whole["probabilities"]["yes"]
    tensors = [
        {"name": c.name, "shape": [len(c)], "data": c.to_list()}
        | {"datatype": "BYTES" if c.name == "plan" else "FP64"}
        for c in rows
    ]
    outputs = server.http.post("/v2/models/shared/infer", json={"inputs": tensors}).json()[
        "outputs"
    ]
    data = {output["name"]: output["data"] for output in outputs}
    assert (data["label"], data["probability_yes"]) == (
        whole["labels"],
        whole["probabilities"]["yes"],
    )


@pytest.mark.parametrize(
    "given",
    [
        {"ignore": [0] * 50_000},
        {f"unknown{at}": 0 for at in range(50_000)},
        {"pipeline": {"learner": {f"unknown{at}": 0 for at in range(50_000)}}},
        {"learners": [{"unknown": 0}] * 50_000},
    ],
)
def test_validation_describes_few_faults_however_many_there_are(given):
    with pytest.raises(ValidationError) as refusal:
        TrainSpec.model_validate(given | {"target": "y"})

    assert refusal.value.error_count() < 200
    assert "target" not in {fault["loc"][0] for fault in refusal.value.errors()}


def test_options_of_too_many_values_are_refused_unparsed(server):
    body = json.dumps({"ignore": [0] * 300_000})

    assert_problem(server.http.post("/v1/models", content=body), 422, "MAX_OPTIONS_VALUES")


@pytest.fixture(scope="module")
def of_text():
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghij"), (3000, 8))]
    notes = [" ".join(note) for note in rng.choice(words, (300, 40))]
    table = {"note": notes, "y": [at % 5 == 0 for at in range(300)]}
    return counterpoise.train(
        table, target="y", pipeline=PipelineSpec(**LINEAR)
    ).model.warm(), notes


def test_many_rows_of_text_score_as_few_do(server, of_text):
    model, notes = of_text
    id = server.http.post("/v1/models/import", content=model.to_bytes()).json()["id"]

    reply = predict(server, id, [{"note": note} for note in notes] * 8)

    assert reply["probabilities"]["true"] == model.predict_proba({"note": notes})[:, 1].tolist() * 8


def test_a_models_memory_is_measured_with_its_vocabulary(of_text):
    trained, content = of_text[0], of_text[0].to_bytes()

    tracemalloc.start()
    loaded = type(trained).from_bytes(content).warm()
    gc.collect()
    traced = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()

    assert 0.8 * traced < bytes_held(loaded) < 1.5 * traced


def test_an_alias_that_moves_during_a_load_answers_and_the_deleted_model_is_freed(
    server, database, train, monkeypatch
):
    first, second = train(name="reloaded"), train(name="reloaded")
    server.http.put("/v1/models/reloaded/aliases/live", json={"version": 1})
    cache, unpack = ModelCache(database, Settings()), caching._unpack

    def unpack_too_late(database, id):
        if id == first["id"]:
            server.http.put("/v1/models/reloaded/aliases/live", json={"version": 2})
            assert server.http.delete(f"/v1/models/{id}").is_success
        return unpack(database, id)

    monkeypatch.setattr(caching, "_unpack", unpack_too_late)
    assert cache.get("default", "reloaded:live").id == second["id"]

    encoder = weakref.ref(cache.get("default", "reloaded:live").model.encoder)
    server.http.delete("/v1/models/reloaded/aliases/live")
    assert server.http.delete(f"/v1/models/{second['id']}").is_success
    cache.refresh()
    assert encoder() is None
