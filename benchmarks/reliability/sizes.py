"""Very large input: what is allowed, and requests just past each default limit."""

import gzip
import io
import re
import resource
import time
import zipfile
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import polars as pl
import psutil

from benchmarks.harness import timed
from benchmarks.reliability.common import MIB, serve_model, serve_wide_model, table
from benchmarks.training import FIXED_WORK, table_of
from counterpoise import train
from counterpoise_service.settings import Settings
from tests.fixtures.server import checked, running_server

MEMORY_CAP = 2048 * MIB
TENSOR = b'{"inputs":[{"name":"x0","datatype":"FP64","shape":[%d],"data":[0%b]}]}'


def peak_bytes(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) * 1024


def upload(store, megabytes):
    """Upload a large CSV file, and report the server's peak memory."""
    block = table(100_000, n_columns=30)
    header, lines = (
        block.clear().write_csv().encode(),
        block.write_csv(include_header=False).encode(),
    )
    n_blocks = -(-megabytes * 10**6 // len(lines))
    with running_server(**store, job_slots=0) as server:
        dataset = checked(
            server.http.post("/v1/datasets", content=iter([header, *[lines] * n_blocks]))
        )
        last = {"offset": dataset["n_rows"] - block.height}
        read_back = server.http.get(f"/v1/datasets/{dataset['id']}/rows", params=last)
        peak = peak_bytes(server)
    print(f"{n_blocks * len(lines):,} bytes, {dataset['n_rows']:,} rows: peak {peak // MIB} MiB")
    assert dataset["n_rows"] == n_blocks * block.height
    assert pl.read_csv(read_back.content).equals(block)
    assert peak < 1024 * MIB


def training(store, rows):
    """Upload 30 columns as Parquet, and train 50 rounds of boosting on them."""
    path = store["data_dir"] / "large.parquet"
    table_of(rows).frame.write_parquet(path)
    with running_server(**store) as server:
        upload_seconds, dataset_id = timed(lambda: server.upload(path))
        body = {"target": "target", "pipeline": FIXED_WORK, "time_budget_s": 120}
        seconds, model = timed(lambda: server.run("models", dataset_id=dataset_id, **body))
    print(f"{model['n_rows']:,} rows: upload {upload_seconds:.1f} s, training {seconds:.1f} s")
    assert model["n_rows"] == rows


def cache(store, models):
    """Load many models of large vocabularies under a cache of 100 MiB, and delete them."""
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklm"), (20_000, 8))]
    notes = {f"t{at}": list(map(" ".join, rng.choice(words, (400, 200)))) for at in range(5)}
    rows = pl.DataFrame(notes | {"y": np.arange(400) % 5 == 0})
    content = train(rows, "y", pipeline={"learner": {"name": "linear"}}, n_folds=2).model.to_bytes()
    with running_server(**store, job_slots=0, model_cache_bytes=100 * MIB) as server:
        http, process, sizes = server.http, psutil.Process(server.process.pid), []
        for at in range(models):
            checked(http.post(f"/v1/models/import?name=m{at}", content=content))
            checked(http.post(f"/v1/models/m{at}/predict", json={"rows": rows[:1].to_dicts()}))
            sizes.append(process.memory_info().rss // MIB)
        for at in range(models):
            http.delete(f"/v1/models/m{at}:1").raise_for_status()
        time.sleep(1)
        deleted = process.memory_info().rss // MIB
    print(f"MiB with one model {sizes[0]}, at most {max(sizes)}, and after deletion {deleted}")
    assert max(sizes) - sizes[0] < 100


def limits(store):
    """Pass each default limit, on a server that may allocate only 2 GiB."""
    limit = {name: field.default for name, field in Settings.model_fields.items()}
    with running_server(**store) as server:
        on_table = serve_model(server)
        serve_wide_model(server)
    with running_server(**store, job_slots=0) as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        http, predict = server.http, "/v1/models/m/predict"
        labels = pl.DataFrame({"x": 1, "y": [f"c{at % 1001}" for at in range(5005)]})
        many = checked(http.post("/v1/datasets", content=labels.write_csv()))["id"]
        checked(http.post(predict, json={"rows": table(1).to_dicts()}))
        for _ in range(limit["max_queued_jobs"]):
            checked(http.post("/v1/resamplings", json=on_table))
        packed = gzip.compress(b"1,2,3\n" * (16 * MIB), 1)
        cases = {
            "upload size": ("/v1/datasets", limit["max_upload_bytes"] + 1),
            "body size": (predict, limit["max_body_bytes"] + 1),
            "options size": ("/v1/models", limit["max_options_bytes"] + 1),
            "decompressed upload": ("/v1/datasets", packed * 180),
            "decompressed body": (predict, packed * 180),
            "columns": ("/v1/datasets", table(3, n_columns=limit["max_columns"]).write_csv()),
            "JSON depth, file": ("/v1/datasets", "[" * 10**6),
            "JSON depth, body": (predict, '{"rows":' + "[" * 10**6),
            "rows, JSON": (predict, b'{"rows":[' + b"{}," * (80 * MIB) + b"{}]}"),
            "rows, CSV": (predict, b"x0,x1,x2\n" + b"1,2,3\n" * (40 * MIB)),
            "rows, tensor": ("/v2/models/m/infer", TENSOR % (120 * MIB, b",0" * (120 * MIB - 1))),
            "fields, rows": (predict, b"{%b}" % b",".join(b'"%d":0' % at for at in range(MIB))),
            "lists, rows": (predict, b'{"a":[%b0]}' % ((b"[%b0]," % (b"[]," * 1000)) * 80_000)),
            "values, options": ("/v1/models", b'{"ignore":[%b0]}' % (b"0," * MIB)),
            "rows times classes": (
                "/v1/models/wide/predict",
                gzip.compress(b"x\n" + b"1\n" * 450_000),
            ),
            "manifest": ("/v1/models/import", manifest_of(b"[%b0]" % (b"[]," * 20 * MIB))),
            "classes": ("/v1/models", {"dataset_id": many, "target": "y"}),
            "queued jobs": ("/v1/resamplings", on_table),
        }
        for name, (path, body) in cases.items():
            start, status = time.perf_counter(), send(server, path, body)
            print(f"{name}: {status} in {time.perf_counter() - start:.2f} s", flush=True)
            assert status in ((400,) if path.startswith("/v2") else (413, 422, 429))
        checked(http.post(predict, json={"rows": table(1).to_dicts()}))
        print(f"Peak memory: {peak_bytes(server) // MIB} MiB")


def manifest_of(text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", text)
    return buffer.getvalue()


def send(server, path, body):
    """A number stands for a body of that length, of which only the headers are sent."""
    if isinstance(body, dict):
        return server.http.post(path, json=body).status_code
    # httpx would spend seconds of its own on sending a long body.
    with closing(HTTPConnection(server.url.removeprefix("http://"))) as connection:
        if isinstance(body, int):
            connection.request("POST", path, headers={"Content-Length": str(body)})
        else:
            connection.request("POST", path, body)
        return connection.getresponse().status
