"""A log of payments, and a stream of it as the tests use one."""

import io
import uuid
from datetime import datetime, timedelta

import numpy as np
import polars as pl

HISTORY = {"entities": ["card", "terminal"], "label_delay": 2, "windows": [1, 7]}
START = datetime(2024, 3, 1)


def payments(n_rows=600, first=0):
    """One an hour. Fraud follows large amounts, and a few terminals."""
    rng, numbers = np.random.default_rng(first), np.arange(first, first + n_rows)
    amount, terminal = rng.lognormal(3, 1, n_rows).round(2), rng.integers(20, size=n_rows)
    risk = np.log(amount) + 1.5 * (terminal < 3) + rng.normal(size=n_rows) / 2
    return pl.DataFrame(
        {
            "ref": [f"p{number}" for number in numbers],
            "at": [str(START + timedelta(hours=int(number))) for number in numbers],
            "card": [f"card-{card}" for card in rng.integers(30, size=n_rows)],
            "terminal": terminal,
            "amount": amount,
            "fraud": np.where(risk > 4.5, "yes", "no"),
        }
    )


class Log:
    def __init__(self, server, dataset_id, **options):
        self.server, self.name = server, options.get("name", f"s{uuid.uuid4().hex[:8]}")
        self.path = f"/v1/streams/{self.name}"
        body = {"dataset_id": dataset_id, "time": "at", "target": "fraud", "id": "ref"}
        ok(server.http.post("/v1/streams", json=body | {"name": self.name} | options), 201)

    def append(self, rows, headers=None, **params):
        return self._post(f"{self.path}/events", rows, params, headers)

    def score(self, model, rows, headers=None, **params):
        return self._post(
            f"/v1/models/{model}/predict", rows, params | {"stream": self.name}, headers
        )

    def read(self):
        return ok(self.server.http.get(self.path))

    def events(self, **params):
        reply = self.server.http.get(f"{self.path}/events", params={"format": "parquet"} | params)
        return pl.read_parquet(io.BytesIO(reply.content))

    def snapshot(self, **body):
        dataset = ok(self.server.http.post(f"{self.path}/snapshots", json=body), 201)
        rows = self.server.http.get(f"/v1/datasets/{dataset['id']}/rows?format=parquet")
        return dataset, pl.read_parquet(io.BytesIO(rows.content))

    def _post(self, path, rows, params, headers):
        body = {"json": {"rows": rows}} if isinstance(rows, list) else {"content": rows.write_csv()}
        return self.server.http.post(path, params=params, headers=headers, **body)


def ok(reply, status=200):
    assert reply.status_code == status, reply.text
    return reply.json()


def codes(reply):
    return [detail["code"] for detail in reply["warning_details"]]


def unlabelled(n_rows, first=600):
    return payments(n_rows, first).drop("fraud").to_dicts()
