"""Loads, logs and serves an exported folder with MLflow itself, and prints what it answered."""

import json
import sys

import mlflow
import pandas as pd
from fastapi.testclient import TestClient
from mlflow.pyfunc import scoring_server

folder, store = sys.argv[1:]
frame = pd.DataFrame(json.load(sys.stdin))
mlflow.set_tracking_uri(f"sqlite:///{store}/mlflow.db")
mlflow.set_experiment(experiment_id=mlflow.create_experiment("test", store))
with mlflow.start_run() as run:
    mlflow.log_artifacts(folder, "model")
    mlflow.log_metrics(mlflow.models.Model.load(folder).metadata["metrics"])
mlflow.register_model(f"runs:/{run.info.run_id}/model", "churn")
model = mlflow.pyfunc.load_model("models:/churn/1")

body = {
    "dataframe_records": json.loads(frame.to_json(orient="records")),
    "params": {"threshold": 0.0},
}
served = TestClient(scoring_server.init(model)).post("/invocations", json=body)
found = {
    "loaded": model.predict(frame).to_dict("list"),
    "served": served.json(),
    "inputs": model.metadata.signature.inputs.input_names(),
    "metrics": mlflow.get_run(run.info.run_id).data.metrics,
}
print(json.dumps(found))
