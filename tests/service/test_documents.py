"""openapi.yaml and the manual's pages say what the service does."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from counterpoise_service.api.examples import TABLE
from counterpoise_service.settings import Settings
from tests.fixtures.server import PATH, environment

ROOT = Path(__file__).parents[2]


def blocks(page, language, url):
    found = re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert found
    return "".join(found).replace("http://127.0.0.1:8000", url)


@pytest.fixture
def in_folder_with_table(tmp_path, monkeypatch):
    (tmp_path / "churn.csv").write_text(TABLE)
    monkeypatch.chdir(tmp_path)


def test_openapi_file_is_current(server):
    stored = yaml.safe_load((ROOT / "openapi.yaml").read_text())

    is_current = stored == server.http.get("/openapi.json").json()

    assert is_current, "Run: uv run counterpoise openapi > openapi.yaml"


def test_every_route_has_an_example_and_declares_problems(server):
    document = server.http.get("/openapi.json").json()

    for operations in document["paths"].values():
        for operation in operations.values():
            assert "curl " in operation["description"]
            is_foreign = operation["tags"][0] in ("open inference protocol", "mlflow")
            assert list(operation["responses"]["default"]["content"]) == [
                "application/json" if is_foreign else "application/problem+json"
            ]
    named = set(re.findall(r'"\$ref": "([^"]+)"', json.dumps(document)))
    assert named <= {f"#/components/schemas/{name}" for name in document["components"]["schemas"]}


def test_every_setting_is_documented():
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))

    assert [name for name in Settings.model_fields if f"{name.upper()}`" not in manual] == []


@pytest.mark.parametrize(
    "page",
    [
        "tutorials/first-model.md",
        "reference/api.md",
        "reference/cli.md",
        "guides/serving.md",
        "guides/registry.md",
        "guides/monitoring.md",
    ],
)
def test_shell_examples_run(server, in_folder_with_table, page):
    done = subprocess.run(
        ["sh", "-ec", blocks(page, "sh", server.url)],
        env=environment(url=server.url) | {"PATH": PATH},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert "threshold" in done.stdout


def test_the_readmes_curl_example_runs(server, in_folder_with_table):
    script = blocks("../README.md", "sh", server.url).splitlines()
    over_http = "\n".join(line for line in script if not line.startswith("uv "))

    printed = subprocess.check_output(["sh", "-ec", over_http], text=True)

    assert '"threshold":0.2,"labels":[' in printed


def test_examples_of_keys_and_backups_run(new_store, in_folder_with_table):
    script = "".join(
        blocks(page, "sh", "") for page in ("guides/access.md", "guides/deployment.md")
    )
    script += "counterpoise keys --database-url sqlite:///restored.db"

    listed = subprocess.check_output(
        ["sh", "-ec", script], env=environment(**new_store()) | {"PATH": PATH}, text=True
    )

    assert listed.count("checkout") == 2


def test_python_examples_run(server, in_folder_with_table, capsys):
    exec(blocks("guides/client.md", "python", server.url), {})

    assert "Did you mean 'churn'?" in capsys.readouterr().out
