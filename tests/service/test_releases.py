"""What any release stored, this one opens and scores alike. See tests/stored/make.py."""

import gzip
import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing

import pytest

from counterpoise import catalogue, scoring
from counterpoise.scoring.storage.record import KINDS
from counterpoise_service.client import Client
from counterpoise_service.database.backups import restore
from counterpoise_service.settings import Settings
from tests.fixtures.server import running_server
from tests.service.support import predict
from tests.stored.make import FOLDER, KEY

RELEASES = sorted(path.stem for path in FOLDER.glob("*.json"))


def expected_of(release):
    return json.loads((FOLDER / f"{release}.json").read_text())


def unpacked(release, folder):
    path = folder / f"{release}.db"
    path.write_bytes(gzip.decompress((FOLDER / f"{release}.db.gz").read_bytes()))
    return path


def assert_holds(found, expected):
    """A reply may gain fields, and another processor may round the last digits otherwise."""
    if isinstance(expected, dict):
        for name in expected.keys() - {"warnings", "warning_details"}:
            assert_holds(found[name], expected[name])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-9)
    else:
        assert found == expected


def test_every_learner_has_a_stored_model():
    stored = {name for release in RELEASES for name in expected_of(release)["replies"]}
    learners = [method for method in catalogue.methods() if method.kind == "learner"]

    assert {f"{m.name}.{task}" for m in learners for task in m.tasks} <= stored


def test_every_kind_of_record_is_in_a_stored_model(tmp_path):
    stored = set()
    for release in RELEASES:
        with closing(sqlite3.connect(unpacked(release, tmp_path))) as database:
            for (content,) in database.execute("SELECT content FROM model_file_parts"):
                manifest = zipfile.ZipFile(io.BytesIO(content)).read("manifest.json")
                stored.update(re.findall(r'"kind": ?"(\w+)", ?"fields"', manifest.decode()))
    for name in scoring.__all__:
        getattr(scoring, name)

    assert KINDS.keys() - stored == set(), "Add a model to tests/stored/make.py, and run it."


@pytest.mark.parametrize("release", RELEASES)
def test_database_of_each_release_opens_and_scores_alike(release, new_store, tmp_path):
    store, expected, path = new_store(), expected_of(release), unpacked(release, tmp_path)
    if store["database_url"].startswith("sqlite"):
        store["database_url"] = f"sqlite:///{path}"
    else:
        restore(Settings(**store), path)

    with running_server(**store, job_slots=0) as server, Client(server.url, api_key=KEY) as client:
        server.http.headers["Authorization"] = f"Bearer {KEY}"
        for name, reply in expected["replies"].items():
            assert_holds(predict(server, name, expected["rows"]), reply)
        for name, reply in expected.get("log_replies", {}).items():
            assert_holds(predict(server, name, expected["log_rows"]), reply)
        for page, reply in expected.get("pages", {}).items():
            assert_holds(server.http.get(page).json(), reply)
        for stored in (client.models, client.jobs, client.profiles, client.resamplings):
            assert [stored.get(item.id) for item in stored.list()]
        for dataset in client.datasets.list():
            assert client.rows(dataset).height == dataset.n_rows
        assert client.models.performance("blend").metrics
