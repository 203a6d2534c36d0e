"""MLServer and BentoML, each from an environment of its own, in one process on loopback."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import counterpoise
from tests.fixtures.server import free_port, is_ready

# MLServer's LightGBM runtime hands text columns to LightGBM as they are, which refuses them.
CATEGORY_RUNTIME = """
from mlserver.codecs import NumpyRequestCodec, PandasCodec
from mlserver_lightgbm import LightGBMModel

class Runtime(LightGBMModel):
    async def predict(self, payload):
        rows = PandasCodec.decode_request(payload)
        rows = rows.astype(dict.fromkeys(rows.select_dtypes(object), "category"))
        return NumpyRequestCodec.encode_response(self.name, self._model.predict(rows))
"""
# No runtime of MLServer's can score a blend, so it borrows our scorer.
BLEND_RUNTIME = f"""
import sys
from pathlib import Path
from mlserver import MLModel
from mlserver.codecs import NumpyRequestCodec

sys.path.append({str(Path(counterpoise.__file__).parents[1])!r})
from counterpoise.scoring import Model

class Runtime(MLModel):
    async def load(self):
        self._model = Model.from_bytes(Path(self.settings.parameters.uri).read_bytes())
        return True

    async def predict(self, payload):
        scores = self._model.score_matrix(NumpyRequestCodec.decode_request(payload))
        return NumpyRequestCodec.encode_response(self.name, scores[:, 1])
"""
BENTO_SERVICE = """
import bentoml, lightgbm, numpy as np

@bentoml.service(workers=1, logging={"access": {"enabled": False}}, metrics={"enabled": False})
class Scorer:
    def __init__(self):
        self.model = lightgbm.Booster(model_file="model.bst")

    @bentoml.api
    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.model.predict(rows, num_threads=1 if len(rows) < 100 else 0)
"""
RUNTIMES = {"forest": "mlserver_sklearn.SKLearnModel"}
OWN_RUNTIMES = {"categories": CATEGORY_RUNTIME, "blend": BLEND_RUNTIME}


def mlserver(environment, places):
    """Without its pool of workers, metrics and request log, all of which slow it."""
    root, port = places[0].parent / "mlserver", free_port()
    for old in root.glob("*/model-settings.json"):
        old.unlink()
    for place in places:
        (folder := root / place.name).mkdir(parents=True, exist_ok=True)
        runtime = RUNTIMES.get(place.name, "mlserver_lightgbm.LightGBMModel")
        if place.name in OWN_RUNTIMES:
            (folder / f"{place.name}_runtime.py").write_text(OWN_RUNTIMES[place.name])
            runtime = f"{place.name}_runtime.Runtime"
        settings = {
            "name": place.name,
            "implementation": runtime,
            "parameters": {"uri": str(next(place.glob("model.*"), place / "ours.model"))},
        }
        (folder / "model-settings.json").write_text(json.dumps(settings))
    settings = {"host": "127.0.0.1", "http_port": port, "grpc_port": free_port(), "debug": False}
    quiet = {"parallel_workers": 0, "metrics_endpoint": None}
    (root / "settings.json").write_text(json.dumps(settings | quiet))
    ready = [f"/v2/models/{place.name}/ready" for place in places]
    return serving([environment / "bin/mlserver", "start", root], root, port, ready)


def bentoml(environment, place):
    (place / "service.py").write_text(BENTO_SERVICE)
    port = free_port()
    command = [environment / "bin/bentoml", "serve", "service:Scorer", "--host", "127.0.0.1"]
    return serving([*command, "--port", str(port)], place, port, ["/readyz"])


@contextmanager
def serving(command, folder, port, ready_paths):
    url, log = f"http://127.0.0.1:{port}", folder / "server.log"
    own = {"BENTOML_DO_NOT_TRACK": "true", "BENTOML_HOME": str(folder / "bentoml")}
    with log.open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | own, stdout=output, stderr=output, process_group=0
        )
    try:
        for path in ready_paths:
            while not is_ready(url + path):
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.2)
        yield url
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(3)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
