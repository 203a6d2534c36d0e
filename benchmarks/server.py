"""A real `counterpoise serve` process on a free loopback port, for benchmarks and tests."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

COMMAND = [sys.executable, "-m", "counterpoise_service.cli"]
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    http: httpx.Client
    log: Path

    def upload(self, path, **params):
        """Upload a file, and return the dataset's id."""
        with Path(path).open("rb") as file:
            return checked(self.http.post("/v1/datasets", files={"file": file}, params=params))[
                "id"
            ]

    def run(self, resource, **body):
        """Run a job, as in `run("profiles", dataset_id=..., target=...)`; return its result."""
        job = checked(self.http.post(f"/v1/{resource}", json=body, params={"wait": 3600}))
        if job["status"] != "succeeded":
            raise RuntimeError(f"{job}\n{self.log.read_text()}")
        return checked(self.http.get(job["result"]))


def checked(response):
    if response.is_error:
        raise RuntimeError(response.text)
    return response.json()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_ready(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
    return False


def environment(**settings):
    """This process's environment with these settings, and none of the user's own."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("COUNTERPOISE_")}
    given = {f"COUNTERPOISE_{k.upper()}": str(v) for k, v in settings.items() if v is not None}
    return kept | given


@contextmanager
def running_server(**settings):
    """Yield a ready `Server`. Unless `data_dir` is given, its store is new and then removed."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        log = folder / "server.log"
        process = subprocess.Popen(
            [*COMMAND, "serve"],
            env=environment(**{"data_dir": folder / "data", "port": 0, **settings}),
            stderr=stack.enter_context(log.open("w")),
        )
        stack.callback(process.wait)
        stack.callback(process.terminate)
        while not (found := re.search(r"Serving on (http://[^\s\"]+)", log.read_text())):
            if process.poll() is not None:
                raise RuntimeError(log.read_text())
            time.sleep(0.02)
        http = stack.enter_context(httpx.Client(base_url=found[1], timeout=3600, trust_env=False))
        checked(http.get("/ready"))
        yield Server(found[1], process, http, log)
