"""Schemathesis against the server's own OpenAPI document, aimed at a real model and dataset."""

import itertools
import re
import subprocess
from collections import Counter
from importlib.metadata import version

from benchmarks.reliability.common import TREE
from counterpoise_service.api.examples import LATER_TABLE, TABLE
from tests.fixtures.server import COMMAND, checked, environment, running_server

# Another version of Hypothesis would make other requests of the same seed.
HYPOTHESIS = f"--with=hypothesis=={version('hypothesis')}"
SCHEMATHESIS = ["uv", "tool", "run", "--quiet", HYPOTHESIS, "schemathesis@4.32.5"]
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_headers_conformance,response_schema_conformance"
)


def aim(http, name, exported):
    """Parameters that get past the look-ups. An earlier round may have deleted its own."""
    dataset_id = checked(http.post("/v1/datasets", content=TABLE))["id"]
    checked(http.post("/v1/models/import", content=exported, params={"name": name}))
    checked(http.put(f"/v1/models/{name}/aliases/kept", json={"version": 1}))
    checked(http.post(f"/v1/models/{name}/labels", content=LATER_TABLE))
    stream = {"name": name, "dataset_id": dataset_id, "time": "months", "target": "churn"}
    checked(http.post("/v1/streams", json=stream))
    return f"""
        "path.name" = "{name}"
        "path.model" = "{name}"
        "body.model" = "{name}"
        "body.dataset_id" = "{dataset_id}"
        "body.target" = "churn"
    """


def run(store, requests):
    """Send generated requests, and check each reply against the schema."""
    with running_server(**store) as server:
        dataset_id = server.http.post("/v1/datasets", content=TABLE).json()["id"]
        server.run("models", dataset_id=dataset_id, target="churn", name="churn", pipeline=TREE)
        exported = server.http.get("/v1/models/churn/export").content
    create = [*COMMAND, "keys", "create", "fuzzer", "--scope", "admin"]
    key = subprocess.check_output(create, env=environment(**store), text=True).strip()
    # Jobs are checked and queued but not run, since a generated one may ask for hours.
    with running_server(**store, job_slots=0) as server:
        server.http.headers["Authorization"] = f"Bearer {key}"
        document = store["data_dir"] / "openapi.json"
        document.write_bytes(server.http.get("/openapi.json").content)
        for seed in itertools.count():
            aimed = "" if seed % 2 else aim(server.http, f"m{seed}", exported)
            config = store["data_dir"] / "schemathesis.toml"
            config.write_text(f'[parameters]\n"query.wait" = 0\n{aimed}\n')
            options = {
                "url": server.url,
                "checks": CHECKS,
                "header": f"Authorization: Bearer {key}",
                # It would revoke its own.
                "exclude-operation-id": "revoke_key",
                "phases": "examples,fuzzing",
                "max-examples": min(max(requests // 200, 5), 50),
                "seed": seed,
                "suppress-health-check": "all",
                "generation-database": "none",
                "request-timeout": 300,
            }
            flags = [f"--{name}={value}" for name, value in options.items()]
            done = subprocess.run(
                [*SCHEMATHESIS, "run", document, "--no-shrink", *flags],
                cwd=config.parent,
                capture_output=True,
                text=True,
            )
            log = server.log.read_text()
            statuses = Counter(re.findall(r'"status":(\d)', log))
            errors = [line for line in log.splitlines() if '"level":"error"' in line]
            assert done.returncode == 0, "\n".join([done.stdout, done.stderr, *errors[:20]])
            by_class = ", ".join(f"{n:,} {digit}xx" for digit, n in sorted(statuses.items()))
            print(f"{statuses.total():,} requests so far: {by_class}", flush=True)
            assert "5" not in statuses
            if statuses.total() >= requests:
                break
