"""Keys, scopes and projects, on every route that the server has."""

import asyncio
import json
import re
import subprocess

import httpx
import pytest
from sqlalchemy import event, select

from counterpoise_service.access.orm import KeyRow
from counterpoise_service.api.examples import LATER_TABLE, PATH_VALUES, ROWS, TABLE
from counterpoise_service.app import create_app
from counterpoise_service.database.startup import open_database
from counterpoise_service.schemas import EXAMPLE_ID
from counterpoise_service.settings import Settings
from tests.fixtures.server import COMMAND, environment, running_server
from tests.service.support import TREE, assert_problem, eventually

SCOPES = ["predict", "read", "write", "admin"]
PROBES = {"/health", "/ready", "/v2/health/live", "/v2/health/ready"}
SCORING = {
    "predict",
    "invoke",
    "explain",
    "ping",
    "model_health",
    "server_version",
    "read_identity",
}
NAME, STREAM = "confidential", "restricted"


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def keys_command(store, *arguments):
    done = subprocess.run(
        [*COMMAND, "keys", *arguments], env=environment(**store), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def new_key(http, admin, scope):
    reply = http.post("/v1/keys", json={"name": scope, "scope": scope}, headers=bearer(admin))
    assert reply.status_code == 201, reply.text
    return reply.json()


@pytest.fixture(scope="module")
def locked_store(new_store):
    return new_store()


@pytest.fixture(scope="module")
def locked(locked_store):
    with running_server(**locked_store) as server:
        yield server


@pytest.fixture(scope="module")
def admins(locked, locked_store):
    """Made while the server runs, as an operator would."""
    create = ["create", "boss", "--scope", "admin", "--project"]
    return {team: keys_command(locked_store, *create, team) for team in ("red", "blue")}


@pytest.fixture(scope="module")
def operations(locked):
    paths = locked.http.get("/openapi.json").json()["paths"]
    return [(m.upper(), path, op) for path, ops in paths.items() for m, op in ops.items()]


@pytest.fixture(scope="module")
def red(locked, admins):
    """One of everything in the project red, as ids by collection."""
    http = locked.http
    http.headers.update(bearer(admins["red"]))
    ids = {"datasets": http.post(f"/v1/datasets?name={NAME}", content=TABLE).json()["id"]}
    on = {"dataset_id": ids["datasets"], "target": "churn"}
    for collection, body in {
        "models": {**on, "pipeline": TREE},
        "profiles": on,
        "resamplings": on,
        "outliers": on,
        "labellings": on,
        "batches": {"dataset_id": ids["datasets"], "model": NAME},
        "evaluations": {"dataset_id": ids["datasets"], "models": [NAME]},
        "comparisons": {
            "dataset_ids": [ids["datasets"]],
            "target": "churn",
            "pipelines": [TREE, {"resampler": {"name": "random_over"}, **TREE}],
        },
    }.items():
        ids[collection] = locked.run(collection, **body)["id"]
    assert http.post("/v1/streams", json=on | {"name": STREAM, "time": "months"}).is_success
    ids["labels"] = http.post(f"/v1/models/{NAME}/labels", content=LATER_TABLE).json()["id"]
    ids |= {name: http.get(f"/v1/{name}").json()["items"][0]["id"] for name in ("jobs", "keys")}
    assert http.put(f"/v1/models/{NAME}/aliases/live", json={"version": 1}).is_success
    assert http.post(f"/v1/models/{NAME}/predict", content=TABLE).is_success
    del http.headers["Authorization"]
    return ids


def request_for(method, path, operation, ids, model):
    """The route's own example, aimed at these resources."""
    collection = re.search(r"(\w+)/\{id\}", path)
    id = ids[collection[1]] if collection else None
    named = {"id": id, "model": model, "alias": "live", "name": STREAM}
    request = {"method": method, "url": path.format_map(PATH_VALUES | named)}
    if path.endswith("/target"):
        request["params"] = {"name": "churn"}
    if (method, path) == ("GET", "/v1/models/{model}/drift"):
        request["params"] = {"stream": STREAM}
    if operation["operationId"] == "erase_events":
        request["params"] = {"column": "plan", "value": "plus"}
    content = operation.get("requestBody", {}).get("content", {}).get("application/json")
    if content and "example" in content:
        body = json.loads(json.dumps(content["example"]).replace(EXAMPLE_ID, ids["datasets"]))
        request["json"] = body | ({"model": model} if "model" in body else {})
    return request


def test_only_probes_answer_without_a_valid_key(locked, operations, red):
    for method, path, operation in operations:
        request = request_for(method, path, operation, red, NAME)
        for headers in ({}, bearer("cp_wrong"), {"Authorization": "Basic eDp5"}):
            reply = locked.http.request(**request, headers=headers)

            assert reply.status_code == (200 if path in PROBES else 401), (method, path)
            assert path in PROBES or reply.headers["www-authenticate"] == "Bearer"


def test_each_scope_reaches_its_routes_and_no_others(locked, operations, admins, red):
    keys = {scope: new_key(locked.http, admins["blue"], scope)["secret"] for scope in SCOPES}

    for method, path, operation in operations:
        if operation["operationId"] in SCORING or path.startswith("/v2") or path in PROBES:
            needed = "predict"
        elif path.startswith("/v1/keys"):
            needed = "admin"
        else:
            needed = "read" if method == "GET" or path.endswith(("/drift", "/preview")) else "write"
        request = request_for(method, path, operation, red, NAME)
        refused = [
            scope
            for scope in SCOPES
            if locked.http.request(**request, headers=bearer(keys[scope])).status_code == 403
        ]

        assert refused == SCOPES[: SCOPES.index(needed)], (method, path)


@pytest.mark.parametrize("by_id", [False, True])
def test_another_projects_admin_finds_nothing_on_any_route(locked, operations, admins, red, by_id):
    for method, path, operation in operations:
        request = request_for(method, path, operation, red, red["models"] if by_id else NAME)
        asked = json.dumps(request)
        names_red = any(word in asked for word in (NAME, STREAM, *red.values()))

        reply = locked.http.request(**request, headers=bearer(admins["blue"]))

        if names_red and operation["operationId"] != "server_version":
            assert reply.status_code == 404, (method, path, reply.text)
        assert [
            w for w in (NAME, STREAM, '"red"', *red.values()) if w in reply.text and w not in asked
        ] == []
        if method == "GET" and not by_id:
            own = locked.http.request(**request, headers=bearer(admins["red"]))
            assert own.status_code == 200, (path, own.text)
    assert NAME in locked.http.get("/metrics", headers=bearer(admins["red"])).text


def test_projects_do_not_share_idempotency_keys(locked, admins):
    ids = {
        locked.http.post(
            "/v1/datasets", content=TABLE, headers=bearer(secret) | {"Idempotency-Key": "one"}
        ).json()["id"]
        for secret in admins.values()
    }

    assert len(ids) == 2


def test_key_revoked_by_another_process_stops_working(locked, locked_store, admins):
    key = new_key(locked.http, admins["red"], "read")
    assert locked.http.get("/v1/me", headers=bearer(key["secret"])).json()["project"] == "red"

    keys_command(locked_store, "revoke", key["id"])

    eventually(lambda: locked.http.get("/v1/me", headers=bearer(key["secret"])).status_code == 401)


def test_secrets_are_in_neither_the_database_the_lists_nor_the_log(locked, locked_store, admins):
    listed = keys_command(locked_store, "--json")
    with open_database(Settings(**locked_store)).read() as session:
        stored = str(session.execute(select(KeyRow.__table__)).all())

    assert {key["project"] for key in json.loads(listed)} == {"red", "blue"}
    for secret in admins.values():
        assert secret not in stored + listed + locked.log.read_text()


def ask(store, method, path, host="127.0.0.1", owner_of=None, **request):
    """One request to an application that is started for it, and listens nowhere."""
    settings = Settings(**store, host=host, log_requests=False)
    app = create_app(settings, open_database(settings), owner_of=owner_of)

    async def send():
        async with app.router.lifespan_context(app), client_of(app) as http:
            return await http.request(method, path, **request)

    return asyncio.run(send())


def client_of(app):
    return httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost")


def test_server_on_another_address_is_closed_and_says_how_to_make_the_first_key(new_store, caplog):
    store, how = new_store(), "docker compose exec service counterpoise keys create NAME"
    assert ask(store, "GET", "/v1/datasets").status_code == 200
    assert how not in caplog.text

    for headers in ({}, bearer("cp_guess")):
        assert_problem(ask(store, "GET", "/v1/datasets", "0.0.0.0", headers=headers), 401, how)
    assert how in caplog.text

    caplog.clear()
    key = ask(store, "POST", "/v1/keys", "0.0.0.0", "default", json={"name": "first"}).json()
    assert ask(store, "GET", "/v1/me", "0.0.0.0", headers=bearer(key["secret"])).is_success
    assert how not in ask(store, "GET", "/v1/me", "0.0.0.0").text + caplog.text


def test_revoking_the_last_key_does_not_open_the_server(new_store):
    store = new_store()
    made = ask(store, "POST", "/v1/keys", owner_of="default", json={"name": "only"})
    assert ask(store, "DELETE", made.headers["location"], owner_of="default").status_code == 204

    assert_problem(ask(store, "GET", "/v1/datasets"), 401)


def test_prediction_with_a_key_runs_no_sql(locked_store, admins, red):
    settings, statements = Settings(**locked_store, log_requests=False), []
    database = open_database(settings)
    event.listen(database.engine, "before_cursor_execute", lambda *call: statements.append(call))

    async def predict_twice():
        async with client_of(create_app(settings, database)) as http:
            for is_first in (True, False):
                statements.clear()
                request = {"json": {"rows": ROWS}, "headers": bearer(admins["red"])}
                assert (await http.post(f"/v1/models/{NAME}/predict", **request)).is_success
                assert bool(statements) == is_first

    asyncio.run(predict_twice())


@pytest.mark.parametrize(
    ("headers", "reading", "writing"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200, 422),
        ({"Host": "[::1]:8000", "Sec-Fetch-Site": "same-origin"}, 200, 422),
        ({"Host": "rebound.example"}, 403, 403),
        ({"Host": "127.0.0.1.rebound.example:8000"}, 403, 403),
        ({"Origin": "https://other.example"}, 200, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 200, 403),
        ({"Origin": "null"}, 200, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 200, 403),
    ],
)
def test_open_server_refuses_foreign_hosts_and_cross_site_writes(server, headers, reading, writing):
    assert server.http.get("/v1/jobs", headers=headers).status_code == reading
    assert server.http.post("/v1/datasets", headers=headers).status_code == writing


def test_nobody_locks_an_open_server_over_http(server):
    assert_problem(server.http.post("/v1/keys", json={"name": "mine"}), 403, "keys create")


def test_key_that_only_predicts_can_still_score_a_file(locked, admins, red, tmp_path):
    (file := tmp_path / "rows.csv").write_text(TABLE)

    def scores(secret):
        env = environment(url=locked.url, api_key=secret)
        return subprocess.check_output([*COMMAND, "predict", NAME, file], env=env)

    assert scores(new_key(locked.http, admins["red"], "predict")["secret"]) == scores(admins["red"])
