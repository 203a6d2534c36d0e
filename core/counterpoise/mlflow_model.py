"""A model in MLflow's format. MLflow is not imported: it loads the folder through this module."""

import io
import platform
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import orjson
import yaml

from counterpoise.decision import Estimate, Threshold, policy_for
from counterpoise.scoring import Answers, Model

MODEL_FILE = "data/counterpoise.model"
# MLflow refuses a cell of another type than the signature's. A category may well come as a number,
# and a date as text, so such columns are left to the model's own parser.
INPUT_TYPES = {"number": "double", "text": "string"}
OUTPUT_TYPES = {"f": "double", "i": "long", "b": "boolean"}
OWN_THRESHOLD = -1.0


def to_mlflow(model: Model, metrics: Mapping[str, Estimate] | None = None) -> bytes:
    """A zip of the folder that `mlflow.pyfunc.load_model` and `mlflow models serve` take.

    The values of `metrics` go into the model's metadata, ready for `mlflow.log_metrics`.
    """
    inputs = [
        {"name": column.name, "type": INPUT_TYPES.get(column.type, "any"), "required": False}
        for column in model.columns
    ]
    outputs = [
        {"name": name, "type": OUTPUT_TYPES.get(cells.dtype.kind, "string"), "required": True}
        for name, cells in Answers.empty(model, model.policy).columns().items()
    ]
    params = [{"name": "threshold", "type": "double", "default": OWN_THRESHOLD, "shape": None}]
    signature = {"inputs": inputs, "outputs": outputs, "params": params}
    python, requirements = (
        platform.python_version(),
        [f"counterpoise=={version('counterpoise')}", "pandas"],
    )
    flavor = {
        "loader_module": __name__,
        "data": MODEL_FILE,
        "env": {"virtualenv": "python_env.yaml", "conda": "conda.yaml"},
        "python_version": python,
    }
    known = {name: at.value for name, at in (metrics or {}).items() if at.value is not None}
    documents = {
        "MLmodel": {
            "flavors": {"python_function": flavor},
            "signature": {name: orjson.dumps(part).decode() for name, part in signature.items()},
            "metadata": {"target": model.target, "metrics": known},
        },
        "python_env.yaml": {"python": python, "dependencies": ["-r requirements.txt"]},
        "conda.yaml": {"dependencies": [f"python={python}", "pip", {"pip": requirements}]},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, document in documents.items():
            archive.writestr(name, yaml.safe_dump(document))
        archive.writestr("requirements.txt", "\n".join(requirements) + "\n")
        archive.writestr(MODEL_FILE, model.to_bytes())
    return buffer.getvalue()


class MlflowModel:
    """Answers a pandas frame with the columns of a scored file: labels and probabilities."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def predict(self, model_input: Any, params: Mapping[str, Any] | None = None) -> Any:
        import pandas as pd

        policy, threshold = self._model.policy, (params or {}).get("threshold", OWN_THRESHOLD)
        if threshold != OWN_THRESHOLD:
            policy = policy_for(self._model, Threshold(value=threshold))
        answers = Answers.for_rows(self._model, model_input, policy)
        return pd.DataFrame(answers.columns(), index=getattr(model_input, "index", None))

    def get_raw_model(self) -> Model:
        return self._model


def _load_pyfunc(path: str) -> MlflowModel:
    """The entry point that MLflow looks for in a `loader_module`."""
    return MlflowModel(Model.from_bytes(Path(path).read_bytes()).warm())
