import itertools
import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import find_chromium, running_browser
from tests.fixtures.server import COMMAND, environment, running_server
from tests.service.support import TREE, customers, upload

# Only keeps a broken run from hanging: a first job may have to compile.
PATIENCE_S = int(os.environ.get("BROWSER_PATIENCE_S", 300))
PATIENCE_MS = 1000 * PATIENCE_S
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop, so it must not outlive these tests."""
    if not find_chromium():
        pytest.skip("Chromium is not on the PATH")
    with running_browser() as browser:
        yield browser


@pytest.fixture(scope="session")
def server():
    with running_server(warm_up=False) as server:
        yield server


@pytest.fixture(scope="session")
def locked(tmp_path_factory):
    """A server that needs a key, and an admin's key."""
    settings = {"data_dir": tmp_path_factory.mktemp("locked"), "warm_up": False}
    command = [*COMMAND, "keys", "create", "analyst", "--scope", "admin"]
    key = subprocess.check_output(command, env=environment(**settings), text=True).strip()
    with running_server(**settings) as server:
        server.http.headers["Authorization"] = f"Bearer {key}"
        yield server, key


@pytest.fixture
def visit(browser, server):
    """Opens an address. A script error, a broken policy or a foreign request fails the test."""
    contexts, faults = [], []

    def visit(address="", url=server.url, **options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        own = (url, "blob:", "data:", "file:")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(f"{url}/{address}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def dataset_id(server):
    return upload(server, customers(1500), name="customers.csv")


@pytest.fixture(scope="session")
def train(server, dataset_id):
    """Each model gets a name of its own, since a new version would take over its name's rule."""
    numbers = itertools.count(1)

    def train(**body):
        usual = {"dataset_id": dataset_id, "target": "churn", "ignore": ["spend"], "pipeline": TREE}
        return server.run("models", **usual | {"name": f"model-{next(numbers)}"} | body)

    return train
