import io
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.service.support import customers, predict


@pytest.mark.skipif(not shutil.which("uv"), reason="MLflow is installed with uv.")
def test_mlflow_logs_loads_and_serves_an_exported_model(server, model, tmp_path):
    rows = customers(60, seed=2).drop("churn", "spend")
    exported = server.http.get("/v1/models/shared/export", params={"format": "mlflow"})
    zipfile.ZipFile(io.BytesIO(exported.content)).extractall(tmp_path / "model")
    with_mlflow = [
        "uv",
        "run",
        "--no-project",
        "--python",
        sys.executable,
        "--with=mlflow-skinny==3.19.*",
    ]

    done = subprocess.run(
        [*with_mlflow, Path(__file__).with_name("mlflow_user.py"), tmp_path / "model", tmp_path],
        input=rows.write_json(),
        env=os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    own, found = (
        predict(server, "shared", rows.to_dicts()),
        json.loads(done.stdout.splitlines()[-1]),
    )
    assert found["loaded"]["label"] == own["labels"]
    assert found["loaded"]["probability_yes"] == own["probabilities"]["yes"]
    served = found["served"]["predictions"]
    assert [row["probability_yes"] for row in served] == pytest.approx(own["probabilities"]["yes"])
    assert {row["label"] for row in served} == {"yes"}
    assert found["inputs"] == rows.columns
    assert found["metrics"]["roc_auc"] == model["metrics"]["roc_auc"]["value"]
