"""Fill the store's disk, which must be a small one of its own, and then make room again."""

import shutil
from contextlib import suppress

from benchmarks.reliability.common import MIB, TREE, rows_of, serve_model, table, total
from tests.fixtures.server import checked, running_server

LARGEST_DISK = 1024 * MIB


def fill(ballast, room):
    with ballast.open("wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(MIB))
        file.truncate(max(0, file.tell() - room))


def run(store):
    """Upload and train on a full disk; --folder is on a file system of at most 1 GiB."""
    ballast = store["data_dir"] / "ballast"
    assert shutil.disk_usage(ballast.parent).total <= LARGEST_DISK, "Give a small file system."
    large, rows = table(50_000, n_columns=10), {"rows": table(3).to_dicts()}
    content = large.write_csv().encode()
    with running_server(**store) as server:
        http, on_table, stored = server.http, serve_model(server), []
        before, trained = checked(http.post("/v1/models/m:1/predict", json=rows)), 1
        # With more room, the upload gets further before it fails: body, chunks, then database.
        for room in range(0, 24 * MIB, 3 * MIB):
            fill(ballast, room)
            upload = http.post("/v1/datasets", content=content)
            job = http.post("/v1/models?wait=20", json=on_table | {"name": "m", "pipeline": TREE})
            assert checked(http.post("/v1/models/m:1/predict", json=rows)) == before
            ballast.unlink()
            outcome = job.json()
            if job.is_success:
                outcome = checked(http.get(job.headers["location"], params={"wait": 600}))
                trained += outcome["status"] == "succeeded"
                outcome = outcome["error"] or outcome
            print(f"{room // MIB} MiB free: upload {upload.status_code}, job {outcome['status']}")
            assert upload.status_code in (201, 507), upload.text
            assert outcome["status"] in ("succeeded", 507), outcome
            stored += [upload.json()["id"]] if upload.is_success else []
            stored.append(checked(http.post("/v1/datasets", content=content))["id"])
        assert all(rows_of(http, id).equals(large) for id in stored)
        assert (total(http, "datasets"), total(http, "models")) == (len(stored) + 1, trained)
        server.run("models", **on_table, pipeline=TREE)
    print("Predictions went on, and each time the same upload worked once there was room.")
