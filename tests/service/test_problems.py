import errno

import pytest

from counterpoise_service.api.examples import PATH_VALUES
from counterpoise_service.api.problems import MLFLOW_PATH
from counterpoise_service.errors.problems import problem_of
from tests.service.support import assert_problem

COLLECTIONS = ["datasets", "jobs", "models", "profiles", "resamplings", "outliers", "comparisons"]


@pytest.mark.parametrize("collection", COLLECTIONS)
def test_every_collection_lists_and_answers_404_for_what_it_lacks(server, collection):
    assert set(server.http.get(f"/v1/{collection}").json()) == {"items", "total", "next_offset"}
    for id in ("0" * 32, "a%00b"):
        assert_problem(server.http.get(f"/v1/{collection}/{id}"), 404)
        assert_problem(server.http.delete(f"/v1/{collection}/{id}"), 404)


@pytest.mark.parametrize(
    ("method", "path", "request_", "status", "named"),
    [
        ("GET", "/v1/nothing", {}, 404, "/docs"),
        ("PATCH", "/v1/datasets", {}, 405, "PATCH"),
        ("GET", "/v1/jobs?limit=0", {}, 422, "'limit'"),
        ("GET", "/v1/jobs?limt=5", {}, 422, "'limt'"),
        ("POST", "/v1/models", {"json": {"target": "y"}}, 422, "'dataset_id'"),
        ("POST", "/v1/models", {"content": '{"target": "y"}'}, 422, "application/json"),
        (
            "POST",
            "/v1/models",
            {"content": "{", "headers": {"content-type": "application/json"}},
            422,
            "not valid JSON",
        ),
    ],
)
def test_framework_errors_are_problems_too(server, method, path, request_, status, named):
    assert_problem(server.http.request(method, path, **request_), status, named)


@pytest.mark.parametrize("states_length", [True, False])
def test_body_over_the_limit_answers_413(server, states_length):
    content = b" " * 4_000_001

    reply = server.http.post(
        "/v1/models/import", content=content if states_length else iter([content])
    )

    assert_problem(reply, 413, "4,000,000 bytes", "COUNTERPOISE_MAX_BODY_BYTES")


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (KeyError("secret"), 500),
        (MemoryError("secret"), 507),
        (OSError(errno.ENOSPC, "secret"), 507),
    ],
)
def test_unexpected_error_keeps_its_message_from_the_caller(error, status):
    problem = problem_of(error)

    assert problem.status == status
    assert "secret" not in problem.model_dump_json()


def test_every_route_refuses_a_parameter_that_it_would_ignore(server, model):
    paths = server.http.get("/openapi.json").json()["paths"]
    values = PATH_VALUES | {"model": "shared"}

    for path, operations in paths.items():
        for method in operations if path.startswith("/v1/") else ():
            if not path.startswith("/v1/keys") and not MLFLOW_PATH.fullmatch(path):
                reply = server.http.request(method, path.format_map(values), params={"version": 9})

                assert_problem(reply, 422, "'version'")


def test_misspelt_rule_is_answered_with_the_known_ones(server, model):
    reply = server.http.put("/v1/models/shared/decision", json={"rule": "recal"})

    assert_problem(reply, 422, "There is no rule 'recal'", "'f_beta'")
