"""Streams: logs of events that grow, and that models score against."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from counterpoise.tables import OutputFormat
from counterpoise_service.client.collection import Collection, id_of
from counterpoise_service.client.content import Data, as_body
from counterpoise_service.datasets.schemas import Dataset
from counterpoise_service.streams.schemas import Activity, Appended, Erased, Stream

Reference = Stream | str


class Streams(Collection[Stream, Stream]):
    """`options` are the fields of the HTTP request. `Client.predict(..., stream=NAME)` scores.

    Examples
    --------
    ::

        client.streams.create("payments", dataset, time="paid_at", target="fraud", id="ref")
        client.predict("fraud:production", [payment], stream="payments")
        client.streams.append("payments", [{"ref": payment["ref"], "fraud": 1}])
    """

    def create(
        self, name: str, dataset: Dataset | str, time: str, target: str, **options: Any
    ) -> Stream:
        """Start a stream with a dataset's columns and rows."""
        body = {
            **options,
            "name": name,
            "dataset_id": id_of(dataset),
            "time": time,
            "target": target,
        }
        reply = self._connection.call("POST", "/v1/streams", json=body, creates=True)
        return Stream.model_validate_json(reply)

    def append(self, stream: Reference, data: Data, **options: Any) -> Appended:
        """Add events. A row with only the id and the target sets or corrects a label."""
        reply = self.call("POST", stream, "events", params=options, creates=True, **as_body(data))
        return Appended.model_validate_json(reply)

    def events(self, stream: Reference, **options: Any) -> pl.DataFrame:
        """The events in memory, each with its latest label and its first answer."""
        return pl.read_parquet(b"".join(self.download(stream, "parquet", **options)))

    def download(
        self, stream: Reference, format: OutputFormat = "csv", **options: Any
    ) -> Iterator[bytes]:
        """The events, as the pieces of a file."""
        path, params = f"{self.path(stream)}/events", {**options, "format": format}
        with self._connection.stream("GET", path, params=params) as response:
            yield from response.iter_bytes()

    def snapshot(self, stream: Reference, **options: Any) -> Dataset:
        """Make a dataset of the events whose labels are due."""
        reply = self.call("POST", stream, "snapshots", json=options, creates=True)
        return Dataset.model_validate_json(reply)

    def activity(self, stream: Reference, **options: Any) -> Activity:
        """The events, alerts and labels of each period."""
        return Activity.model_validate_json(self.call("GET", stream, "activity", params=options))

    def erase(self, stream: Reference, column: str | Sequence[str], value: object) -> Erased:
        """Delete the events in which `column`, or any of several, has this value."""
        params = {"column": [column] if isinstance(column, str) else [*column], "value": str(value)}
        return Erased.model_validate_json(self.call("DELETE", stream, "events", params=params))
