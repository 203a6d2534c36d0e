"""`/docs` loads from the server alone, and the example on each of its routes works."""

import json
import os
import re
import subprocess

from playwright.sync_api import expect

from counterpoise_service.api.examples import FILE_NAMES
from counterpoise_service.api.openapi import EXAMPLE_SERVER
from counterpoise_service.schemas import EXAMPLE_ID

# What other examples build on. Then come all the other writes, the reads and the deletions.
FIRST = ["upload_dataset", "create_model", "export_model", "import_model", "set_alias"]


def turn(method, name):
    if name in FIRST:
        return FIRST.index(name) - len(FIRST)
    return ["post", "put", "patch", "get", "delete"].index(method) + (name == "delete_model")


def test_curl_line_of_every_route_works(locked, tmp_path):
    server, key = locked
    for table, name in FILE_NAMES.items():
        (tmp_path / name).write_text(table)
    (tmp_path / ".curlrc").write_text(f'fail-with-body\nsilent\noauth2-bearer = "{key}"\n')
    operations = [
        (turn(method, operation["operationId"]), path, operation)
        for path, methods in server.http.get("/openapi.json").json()["paths"].items()
        for method, operation in methods.items()
    ]
    made, failed = {}, {}

    for _, path, operation in sorted(operations, key=lambda entry: entry[0]):
        name = operation["operationId"]
        if name == "set_alias":  # A rollback needs an earlier version to return to.
            server.http.put(
                "/v1/models/churn/aliases/production", json={"version": 2}
            ).raise_for_status()
        line = re.search(r"```sh\n(.*)\n```", operation["description"])[1]
        collection = re.search(r"(\w+)/\{id\}", path)
        id = made.get(collection[1], "") if collection else made.get("datasets", "")
        done = subprocess.run(
            ["sh", "-c", line.replace(EXAMPLE_SERVER, server.url).replace(EXAMPLE_ID, id)],
            cwd=tmp_path,
            env=os.environ | {"CURL_HOME": str(tmp_path)},
            capture_output=True,
        )

        if done.returncode:
            failed[line] = done.stdout.decode()
        elif name.startswith(("create", "upload", "post")):
            reply = json.loads(done.stdout)
            if "result" in reply:
                assert reply["status"] == "succeeded", reply
                made["jobs"] = reply["id"]
            made[path.rpartition("/")[2]] = reply.get("result", reply["id"])[-len(EXAMPLE_ID) :]

    assert failed == {}


def execute(page, operation):
    block = page.locator(f".opblock[id$='-{operation}']")
    block.locator(".opblock-summary-control").click()
    block.get_by_role("button", name="Execute").click()
    return block.locator(".live-responses-table tbody")


def test_examples_on_the_page_use_what_earlier_ones_made(server, visit, dataset_id):
    page = visit("docs", color_scheme="dark")

    expect(execute(page, "delete_dataset")).to_contain_text("404")
    expect(execute(page, "upload_dataset")).to_contain_text('"n_rows": 60')
    expect(execute(page, "read_target")).to_contain_text('"positive": "yes"')
    expect(execute(page, "create_outliers")).to_contain_text('"status": "succeeded"')
    expect(execute(page, "read_outliers")).to_contain_text('"method": "ecodb"')

    expect(page.locator(".opblock[id$='-read_target']")).to_contain_text(f"GET '{server.url}/v1/")
    expect(page.locator("html")).to_have_css("background-color", "rgb(28, 32, 34)")
    paths = server.http.get("/openapi.json").json()["paths"]
    assert page.locator(".opblock").count() == sum(map(len, paths.values()))
