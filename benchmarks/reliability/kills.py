"""Two servers and a worker share a store, and are killed at random while clients keep working."""

import random
import subprocess
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Event

import httpx
import psutil

from benchmarks.reliability.common import TREE, rows_of, table, total
from tests.fixtures.server import COMMAND, checked, environment, free_port, is_ready

N_CLIENTS = 4
PATIENCE_SECONDS = 900


class Fleet:
    def __init__(self, store):
        # The same job may be hit many times here, and should not be given up for that.
        self.store = store | {"job_attempts": 1000, "lease_seconds": 2, "job_slots": 1}
        self.ports = [free_port(), free_port(), None]
        self.log = (store["data_dir"] / "fleet.log").open("w")
        self.processes = [self._start(port) for port in self.ports]
        self.clients = [
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=300, trust_env=False)
            for port in self.ports[:2]
        ]
        self.failed_sendings = []

    def _start(self, port):
        command = [*COMMAND, "serve" if port else "worker"]
        return subprocess.Popen(command, env=environment(**self.store, port=port), stderr=self.log)

    def kill_one(self, rng):
        """SIGKILL a server, the worker or a job's process. None if the choice has not started."""
        at = rng.randrange(len(self.ports))
        process, port = self.processes[at], self.ports[at]
        assert process.poll() is None, "A process ended by itself."
        with suppress(psutil.Error, httpx.TransportError):
            children = psutil.Process(process.pid).children()
            jobs = [child for child in children if "jobs.child" in " ".join(child.cmdline())]
            if not jobs or (port and not self.clients[at].get("/ready").is_success):
                return None
            if rng.random() < 0.2:
                jobs[0].kill()
                return "job process"
            process.kill()
            process.wait()
            self.processes[at] = self._start(port)
            return "server" if port else "worker"

    def send(self, method, path, **request):
        """Try either server until one answers, as a client behind a load balancer would."""
        headers, deadline = {"Idempotency-Key": uuid.uuid4().hex}, time.time() + PATIENCE_SECONDS
        while time.time() < deadline:
            try:
                http = random.choice(self.clients)
                return checked(http.request(method, path, headers=headers, **request))
            except httpx.ConnectError:
                time.sleep(0.2)
            except httpx.TransportError:
                self.failed_sendings.append(method)
        raise TimeoutError(path)

    def stop(self):
        for process in self.processes:
            process.terminate()
            process.wait()


def keep_working(fleet, client, is_over, done):
    """Appends (seed, dataset, ended job) to `done`, for each round that was acknowledged."""
    seed = client
    while not is_over.is_set():
        dataset = fleet.send("POST", "/v1/datasets", content=table(seed=seed).write_csv())
        body, path = {"dataset_id": dataset["id"], "target": "y"}, "/v1/resamplings"
        if seed // N_CLIENTS % 2:
            body, path = body | {"name": f"m{seed}", "pipeline": TREE}, "/v1/models"
        # Waiting keeps the POST open after its commit, which is when a retry could duplicate it.
        job, deadline = (
            fleet.send("POST", f"{path}?wait=2", json=body),
            time.time() + PATIENCE_SECONDS,
        )
        while job["status"] in ("queued", "running") and time.time() < deadline:
            job = fleet.send("GET", f"/v1/jobs/{job['id']}?wait=10")
        done.append((seed, dataset, job))
        seed += N_CLIENTS


def run(store, kills, minutes):
    """Kill servers and workers under load, for at most `minutes`, then audit the store."""
    until = time.time() + 60 * minutes
    fleet, rng, is_over, done, killed = Fleet(store), random.Random(0), Event(), [], Counter()
    try:
        with ThreadPoolExecutor(N_CLIENTS) as pool:
            clients = [pool.submit(keep_working, fleet, c, is_over, done) for c in range(N_CLIENTS)]
            try:
                while killed.total() < kills and time.time() < until:
                    if any(client.done() for client in clients):
                        break
                    # Work must be getting done, or the kills would hit only idle processes.
                    is_working = len(done) > killed.total()
                    time.sleep(rng.uniform(0, 1))
                    if is_working and (victim := fleet.kill_one(rng)):
                        killed[victim] += 1
            finally:
                is_over.set()
            for client in clients:
                client.result()
        while not is_ready(fleet.clients[0].base_url.join("/ready")):
            time.sleep(0.2)
        audit(fleet.clients[0], done)
    finally:
        fleet.stop()
    jobs = [job for *_, job in done]
    print(f"{killed.total()} kills: {dict(killed)}")
    print(f"{len(done)} uploads, and jobs {dict(Counter(job['kind'] for job in jobs))}")
    print(f"Requests cut off and sent again: {dict(Counter(fleet.failed_sendings))}")
    print(f"Jobs started again: {sum(job['attempts'] > 1 for job in jobs)}")
    print("Nothing lost, nothing duplicated.")


def audit(http, done):
    for seed, dataset, job in done:
        assert rows_of(http, dataset["id"]).equals(table(seed=seed)), dataset
        assert checked(http.get(f"/v1/jobs/{job['id']}"))["status"] == "succeeded", job
        result = checked(http.get(job["result"]))
        if job["kind"] == "model":
            assert (result["name"], result["version"]) == (f"m{seed}", 1), result
            checked(http.post(f"{job['result']}/predict", json={"rows": table(2).to_dicts()}))
        else:
            assert rows_of(http, result["dataset_id"]).height == sum(result["after"].values())
    kinds = Counter(job["kind"] for *_, job in done)
    expected = {
        "jobs": len(done),
        "models": kinds["model"],
        "resamplings": kinds["resampling"],
        "datasets": len(done) + kinds["resampling"],
    }
    assert (stored := {name: total(http, name) for name in expected}) == expected, stored
