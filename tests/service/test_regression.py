import io

import numpy as np
import polars as pl
import pytest

from tests.service.support import LINEAR, assert_problem, upload


@pytest.fixture(scope="module")
def flows():
    y = np.convolve(np.random.default_rng(0).standard_t(3, 300), 0.8 ** np.arange(40))[:300]
    return pl.DataFrame({"step": np.arange(300), "rain": np.cos(np.arange(300)), "flow": y})


@pytest.fixture(scope="module")
def asked(server, flows):
    return {"dataset_id": upload(server, flows[:250], name="flows.csv"), "target": "flow"}


def test_profile_and_resampling_agree_on_the_rare_rows(server, asked, flows):
    relevance = {"points": [[0, 0], [4, 1]]}
    resampler = {"name": "random_under", "params": {"relevance": relevance}}
    n_rare = (flows[:250]["flow"] >= 2).sum()

    profile = server.run("profiles", **asked, relevance=relevance)
    resampling = server.run("resamplings", **asked, resampler=resampler)

    assert profile["relevance"]["rare_ranges"] == [[2, None]]
    assert profile["rare_share"] == n_rare / 250
    assert resampling["after"] == {"ordinary": n_rare, "rare": n_rare}


def test_a_forecaster_scores_the_next_step_and_a_later_file_alike(server, asked, flows):
    server.run("models", **asked, name="flow", time="step", lags=2, pipeline=LINEAR)
    path, later, body = "/v1/models/flow/predict", flows[250:], io.BytesIO()
    later.write_csv(body)

    whole = server.http.post(path, content=body.getvalue(), headers={"content-type": "text/csv"})
    first = server.http.post(path, json={"rows": later.drop("flow")[:1].to_dicts()})
    too_far = server.http.post(path, json={"rows": later.drop("flow")[:2].to_dicts()})

    assert np.corrcoef(whole.json()["values"], flows["flow"][249:-1])[0, 1] > 0.9
    assert first.json()["values"] == whole.json()["values"][:1]
    assert_problem(too_far, 422, "flow_lag_1")
