"""No model file gives a 5xx: it is refused on import, or every route of a model answers for it."""

import json
import os
import random

import numpy as np
import pytest

from counterpoise.errors import DamagedModelError
from counterpoise.scoring import Model
from tests.fixtures.server import running_server
from tests.scoring.damage import ODD_JSON, damaged, entries_of, zipped
from tests.service.support import customers

# For a longer search, as in N_DAMAGED=3000.
N_COPIES = int(os.environ.get("N_DAMAGED", "40"))
DEEP = json.loads("[" * 220 + "]" * 220)
HOSTILE = ["\ud800", "a\0b", "é" * 5000, "true", -1e308, 5e-324, 10**400, DEEP, {"\0": 1}]
TABLE = customers(60, seed=2)
ROWS = TABLE[:2].to_dicts()
WRITES = [
    ("POST", "predict", {"json": {"rows": ROWS}}),
    ("POST", "predict?threshold=0.4", {"content": TABLE.write_csv()}),
    ("POST", "invocations", {"json": {"dataframe_records": ROWS}}),
    ("POST", "explain", {"json": {"rows": ROWS[:1]}}),
    ("POST", "drift", {"content": TABLE.write_csv()}),
    ("POST", "labels", {"content": TABLE.write_csv()}),
    ("PUT", "decision", {"json": {"rule": "f_beta", "beta": 2}}),
    ("POST", "refit", {"json": {"what": "threshold"}}),
]


@pytest.fixture(scope="module")
def importer(new_store):
    with running_server(**new_store(), job_slots=0) as importer:
        # An unexpected error ends its connection, which would hide the reply.
        importer.http.headers["Connection"] = "close"
        yield importer


@pytest.fixture(scope="module")
def files(server, model, regression_model):
    exports = (f"/v1/models/{trained['id']}/export" for trained in (model, regression_model))
    return [entries_of(server.http.get(path).content) for path in exports]


def with_manifest(entries, change):
    change(manifest := json.loads(entries["manifest.json"]))
    return zipped(entries | {"manifest.json": json.dumps(manifest)})


def put_anywhere(manifest, rng):
    """Walks down at random, so that small parts are hit as often as large ones."""
    holder = manifest
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key]) or rng.random() < 0.1:
            break
        holder = holder[key]
    if isinstance(holder, dict) and rng.random() < 0.1:
        holder[rng.choice(HOSTILE[:4])] = holder.pop(key)
    else:
        holder[key] = rng.choice(rng.choice([HOSTILE, ODD_JSON]))


@pytest.mark.parametrize("which", [0, 1], ids=["classes", "values"])
def test_no_damaged_file_gives_a_server_error(importer, files, which):
    http, failures, n_accepted = importer.http, [], 0
    paths = http.get("/openapi.json").json()["paths"]
    reads = [p for p in paths if "get" in paths[p] and p.count("{") == p.count("{model}") == 1]

    for seed in range(N_COPIES):
        if seed % 3:
            rng = random.Random(seed)
            content = with_manifest(files[which], lambda m, rng=rng: put_anywhere(m, rng))
        else:
            content = damaged(files[which], np.random.default_rng(seed))
        replies = [imported := http.post("/v1/models/import", content=content)]
        if imported.is_success:
            n_accepted += 1
            id = imported.json()["id"]
            replies += [http.request(m, f"/v1/models/{id}/{end}", **b) for m, end, b in WRITES]
            replies += [http.get(path.format(model=id)) for path in [*reads, "/v1/models"]]
            http.delete(f"/v1/models/{id}").raise_for_status()
        failures += [(seed, str(reply.url)) for reply in replies if reply.is_server_error]

    errors = [line for line in importer.log.read_text().splitlines() if '"error"' in line]
    assert not failures, (failures[:20], errors[:3])
    assert 0 < n_accepted < N_COPIES


@pytest.mark.parametrize(
    "change",
    [
        {"target": "\ud800"},
        {"classes": [True, "true"]},
        {"extras": {"parameters": DEEP}},
        {"extras": {"padding": [[]] * 7_000_000}},
    ],
    ids=["surrogate", "twin classes", "deep", "many lists"],
)
def test_a_hostile_manifest_is_refused(files, change):
    with pytest.raises(DamagedModelError):
        Model.from_bytes(with_manifest(files[0], lambda manifest: manifest.update(change)))
