"""The log, a model with history that has learnt its past, and a stream to start from."""

import io
from copy import copy
from datetime import datetime, timedelta

import lightgbm
import polars as pl

from counterpoise import train
from counterpoise.scoring import Model
from tests.fixtures.server import checked

LAUNCH, LABEL_DELAY = datetime(2018, 8, 1), timedelta(days=7)
HISTORY = {"entities": ["customer_id", "terminal_id"], "label_delay": LABEL_DELAY.days}
N_TREES = 300
PREDICT = "/v1/models/fraud/predict"


class Cards:
    def __init__(self, path, folder):
        log = pl.read_parquet(path).sort("time", maintain_order=True)
        self.log = log.select(pl.format("e{}", pl.int_range(pl.len())).alias("ref"), pl.all())
        self.past = self.log.filter(pl.col("time") < LAUNCH)
        self.later = self.log.filter(pl.col("time") >= LAUNCH)
        self.folder = folder / "fraud"
        if not (self.folder / "ours.model").exists():
            self._train()

    def shortened(self):
        """With only the last ten days of a tenth of the cards, so that a server is soon ready."""
        is_recent = pl.col("time") >= LAUNCH - timedelta(days=10)
        short = copy(self)
        short.past = self.past.filter(is_recent, pl.col("customer_id") % 10 == 0)
        short.folder = self.folder.with_name("short")
        if not (short.folder / "ours.model").exists():
            short._train(windows=[1, 2], label_delay=1)
        return short

    def model(self):
        return Model.from_bytes((self.folder / "ours.model").read_bytes())

    def install(self, server):
        content = (self.folder / "ours.model").read_bytes()
        checked(server.http.post("/v1/models/import?name=fraud", content=content))

    def _train(self, **history):
        """Ours, and for the peer as many trees on the same features, ready-made."""
        self.folder.mkdir(parents=True, exist_ok=True)
        booster = {"n_estimators": N_TREES, "patience": None}
        model = train(
            self.past.drop("ref"),
            "target",
            time="time",
            history=HISTORY | history,
            pipeline={"learner": {"name": "gradient_boosting", "params": booster}},
            n_folds=2,
            blend=False,
            time_budget_s=3600,
        ).model
        features = model.encode(self.later.drop("ref")).X
        rows = lightgbm.Dataset(features, self.later["target"].to_numpy())
        peer = lightgbm.train({"objective": "binary", "verbose": -1}, rows, N_TREES)
        peer.save_model(self.folder / "model.bst")
        pl.DataFrame(features[:1]).write_parquet(self.folder / "features.parquet")
        (self.folder / "ours.model").write_bytes(model.to_bytes())


def parquet(frame):
    frame.write_parquet(content := io.BytesIO(), compression="lz4")
    return content.getvalue()


def as_rows(frame):
    """As a client would send them."""
    if "time" in frame:
        frame = frame.with_columns(pl.col("time").dt.strftime("%Y-%m-%dT%H:%M:%S"))
    return frame.to_dicts()


def start_stream(server, name, rows, id="ref"):
    dataset = checked(server.http.post("/v1/datasets", content=parquet(rows)))
    body = {"name": name, "dataset_id": dataset["id"], "time": "time", "target": "target", "id": id}
    return checked(server.http.post("/v1/streams", json=body))


def stored_events(server, name):
    reply = server.http.get(f"/v1/streams/{name}/events?format=parquet").raise_for_status()
    return pl.read_parquet(reply.content)
