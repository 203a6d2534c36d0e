"""Another system's scores, through the service."""

import subprocess

from tests.fixtures.server import PATH, environment
from tests.service.test_documents import blocks


def test_the_guide_runs_and_its_model_is_explained_and_exported(server, tmp_path):
    done = subprocess.run(
        ["sh", "-ec", blocks("guides/scores.md", "sh", server.url)],
        env=environment(url=server.url) | {"PATH": PATH},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stdout + done.stderr
    assert "the lower the score, the likelier 'bad'" in " ".join(done.stdout.split())
    assert '"labels":["bad"]' in done.stdout
    url = "/v1/models/bureau"
    [row] = server.http.post(f"{url}/explain", json={"rows": [{"points": 420}]}).json()["rows"]
    assert row["contributions"]["points"] > 0
    copy = server.http.post("/v1/models/import", content=server.http.get(f"{url}/export").content)
    assert copy.json()["metrics"] == server.http.get(f"{url}:1").json()["metrics"]
    assert server.http.get(f"{url}/document").is_success
