"""Asks a server through other platforms' own clients, and prints what each understood.

It runs in an environment of its own, since those clients hold pandas and Starlette back.
"""

import asyncio
import json
import sys

import numpy as np
import pandas as pd
import tritonclient.http as triton
from kserve import InferenceRESTClient, InferInput, InferRequest, RESTConfig
from mlflow.pyfunc.scoring_server.client import ScoringServerClient

url, model = sys.argv[1:]
address, frame = url.removeprefix("http://"), pd.DataFrame(json.load(sys.stdin))


def tensors(kind, is_binary):
    for name, cells in frame.items():
        array = cells.to_numpy().reshape(-1, 1)
        datatype = {"f": "FP64", "i": "INT64", "O": "BYTES"}[array.dtype.kind]
        tensor = kind(name, list(array.shape), datatype)
        tensor.set_data_from_numpy(array, binary_data=is_binary)
        yield tensor


def understood(labels, probabilities):
    texts = [
        label.decode() if isinstance(label, bytes) else label for label in np.ravel(labels).tolist()
    ]
    return {"labels": texts, "yes": np.ravel(probabilities).tolist()}


def through_triton():
    client = triton.InferenceServerClient(address)
    assert client.is_server_live() and client.is_server_ready() and client.is_model_ready(model)
    assert not client.is_model_ready("absent")
    assert "binary_tensor_data" in client.get_server_metadata()["extensions"]
    assert [tensor["name"] for tensor in client.get_model_metadata(model, "1")["inputs"]] == [
        *frame
    ]
    found = {}
    for is_binary in (True, False):
        inputs = list(tensors(triton.InferInput, is_binary))
        outputs = [
            triton.InferRequestedOutput(n, binary_data=False) for n in ("label", "probabilities")
        ]
        reply = client.infer(model, inputs, "1", None if is_binary else outputs, request_id="r1")
        assert reply.get_response()["id"] == "r1"
        answers = understood(reply.as_numpy("label"), reply.as_numpy("probabilities")[:, 1])
        found[f"triton, binary={is_binary}"] = answers
    everyone = client.infer(model, inputs, parameters={"threshold": 0.0})
    assert set(everyone.as_numpy("label").ravel()) == {b"yes"}
    try:
        client.infer(model, inputs[1:])
    except triton.InferenceServerException as error:
        assert repr(frame.columns[0]) in error.message()
        return found
    raise AssertionError("A missing column went unnoticed.")


async def through_kserve():
    client, found = InferenceRESTClient(RESTConfig(protocol="v2")), {}
    assert await client.is_server_live(url) and await client.is_server_ready(url)
    assert await client.is_model_ready(url, model)
    for is_binary in (True, False):
        inputs = list(tensors(InferInput, is_binary))
        request = InferRequest(model, inputs, parameters={"binary_data_output": is_binary})
        reply = await client.infer(url, request, model_name=model, response_headers={})
        named = {output.name: output.as_numpy() for output in reply.outputs}
        found[f"kserve, binary={is_binary}"] = understood(named["label"], named["probability_yes"])
    await client.close()
    return found


def through_mlflow():
    client = ScoringServerClient(*address.split(":"))
    client.url_prefix += f"/v1/models/{model}"
    client.ping()
    assert client.get_version()
    everyone = client.invoke(frame, params={"threshold": 0}).get_predictions()
    assert set(everyone["label"]) == {"yes"}
    answers = client.invoke(frame).get_predictions()
    return {"mlflow": understood(answers["label"], answers["probability_yes"])}


print(json.dumps(through_triton() | asyncio.run(through_kserve()) | through_mlflow()))
