import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any, Self

import httpx
import polars as pl

from counterpoise.decision import Curve
from counterpoise.errors import CounterpoiseError
from counterpoise.labelling import NEW_TARGET, labels_in
from counterpoise.scoring import Explanation, ReadableRule
from counterpoise.tables import OutputFormat, as_frame
from counterpoise.tables.frames import numbered_categories
from counterpoise.tables.locations import is_location, name_of
from counterpoise.types import Label
from counterpoise_service.access.schemas import Key, NewKey
from counterpoise_service.batches.schemas import Batch
from counterpoise_service.client.collection import Collection, id_of, paged
from counterpoise_service.client.connection import Connection
from counterpoise_service.client.content import Data, as_body, as_file
from counterpoise_service.client.errors import JobCancelledError, ServerError
from counterpoise_service.client.models import Models
from counterpoise_service.client.progress import Listener, listening
from counterpoise_service.client.streams import Streams
from counterpoise_service.comparisons.schemas import Comparison
from counterpoise_service.datasets.schemas import Dataset
from counterpoise_service.evaluations.schemas import Evaluation
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.labellings.schemas import Labelling
from counterpoise_service.methods.schemas import Method
from counterpoise_service.models.schemas import Decision, Model, ModelSummary
from counterpoise_service.outliers.schemas import Outliers
from counterpoise_service.predictions.schemas import Prediction
from counterpoise_service.profiles.schemas import Profile
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.resamplings.schemas import Resampling
from counterpoise_service.retraining.schemas import Retrained
from counterpoise_service.streams.schemas import Stream

WAIT_SECONDS = 0.25


class Client:
    """Train and score on a Counterpoise server.

    A method's `options` are the fields of its HTTP request, under the same names. A `dataset` is
    what `upload` returned, its id, or anything that `upload` takes. A `model` is what `train`
    returned, its id, or a name such as "churn", "churn:3" or "churn:production".

    Parameters
    ----------
    url : str
        The server's address.
    api_key : str, optional
        The key, if the server needs one.
    progress : bool or callable, default=True
        Whether to draw a bar while a job runs, or a function to give each state of the job.
    retries : int, default=4
        How many more times to send a request that got no answer, or 429, 502, 503 or 504.
    transport : httpx.BaseTransport, optional
        What carries the requests, in place of the network.

    Attributes
    ----------
    models : Models
        The registry and monitoring.
    streams : Streams
        Logs of live events.
    datasets, jobs, keys, profiles, resamplings, comparisons, evaluations, batches : Collection
        What else is stored, to list, get and delete. Each kind of report has one.

    Examples
    --------
    ::

        client = Client("http://127.0.0.1:8000")
        model = client.train("churn.csv", target="churn")
        client.predict(model, [{"months": 3, "plan": "basic"}]).labels
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        *,
        api_key: str | None = None,
        progress: bool | Listener = True,
        retries: int = 4,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        self._connection = link = Connection(url, api_key, retries, transport)
        self._progress = progress
        self.datasets = Collection(link, "datasets", Dataset, Dataset)
        self.keys = Collection(link, "keys", Key, Key)
        self.jobs = Collection(link, "jobs", Job, Job)
        self.models = Models(link, "models", ModelSummary, Model)
        self.streams = Streams(link, "streams", Stream, Stream)
        self.profiles = Collection(link, "profiles", ReportSummary, Profile)
        self.batches = Collection(link, "batches", ReportSummary, Batch)
        self.outliers = Collection(link, "outliers", ReportSummary, Outliers)
        self.labellings = Collection(link, "labellings", ReportSummary, Labelling)
        self.resamplings = Collection(link, "resamplings", ReportSummary, Resampling)
        self.comparisons = Collection(link, "comparisons", ReportSummary, Comparison)
        self.evaluations = Collection(link, "evaluations", ReportSummary, Evaluation)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the connections. Leaving a `with` block does so too."""
        self._connection.close()

    def upload(self, data: Data, name: str | None = None, **options: Any) -> Dataset:
        """Store a table, which this process reads and streams to the server.

        Parameters
        ----------
        data : table
            A frame, a dict of columns, a list of dicts, the bytes or path of a file, a folder, a
            pattern of files, an object store's address or a `Query`.
        name : str, optional
            The dataset's name, and its models' default name. By default, the file's.
        **options
            How to read it, such as `types` or `separator`, and `reuse`.

        Returns
        -------
        Dataset
            Its `id`, `n_rows`, `columns` and `warnings`.
        """
        return self._upload(data, name, **options)[0]

    @contextmanager
    def uploaded(self, data: Data, **options: Any) -> Iterator[Dataset]:
        """A dataset for one piece of work. The same table is stored once.

        Work that fails, as over a misspelt target, leaves no new dataset behind.
        """
        dataset, is_new = self._upload(data, reuse=True, **options)
        try:
            yield dataset
        except BaseException:
            if is_new:
                with suppress(CounterpoiseError):
                    self.datasets.delete(dataset)
            raise

    def retype(self, dataset: Dataset | str, types: Mapping[str, str], **options: Any) -> Dataset:
        """Give columns other types, as in `retype(dataset, {"zip": "category"})`."""
        body = {"types": dict(types), **options}
        reply = self._connection.call("PATCH", self.datasets.path(dataset), json=body)
        return Dataset.model_validate_json(reply)

    def rows(
        self, dataset: Dataset | str, offset: int = 0, limit: int | None = None
    ) -> pl.DataFrame:
        """A dataset's rows, in memory."""
        params = {"format": "parquet", "offset": offset, "limit": limit}
        return pl.read_parquet(self.datasets.call("GET", dataset, "rows", params=params))

    def download(self, dataset: Dataset | str, format: OutputFormat = "csv") -> Iterator[bytes]:
        """A dataset's rows, as the pieces of a file."""
        path = f"{self.datasets.path(dataset)}/rows"
        with self._connection.stream("GET", path, params={"format": format}) as response:
            yield from response.iter_bytes()

    def profile(self, dataset: Data, target: str, **options: Any) -> Profile:
        """Say why `target` is hard to learn, and recommend pipelines."""
        return self.profiles.get(self._run_on("profiles", dataset, options, target=target))

    def resample(self, dataset: Data, target: str, **options: Any) -> Resampling:
        """Rebalance a table with `resampler`, into the new dataset `dataset_id`."""
        return self.resamplings.get(self._run_on("resamplings", dataset, options, target=target))

    def find_outliers(self, dataset: Data, target: str | None = None, **options: Any) -> Outliers:
        """Rank the rows that are unusual for their class or, with no `target`, for the table."""
        return self.outliers.get(self._run_on("outliers", dataset, options, target=target))

    def rows_to_label(
        self, dataset: Data, target: str = NEW_TARGET, *, labels: Any = (), **options: Any
    ) -> Labelling:
        """The unlabelled rows that are most worth labelling next.

        `labels` holds the answers from earlier rounds, as for `counterpoise.rows_to_label`. With
        `save=True`, the result's `dataset_id` is a copy of the table that has them, to train on.
        """
        with self._dataset_id(dataset) as id:
            columns = self.datasets.get(id).columns
            identifier = next((column.name for column in columns if column.type == "id"), None)
            given = [one.model_dump() for one in labels_in(labels, target, identifier)]
            made = self._run("labellings", dataset_id=id, target=target, labels=given, **options)
        return self.labellings.get(made)

    def train(self, dataset: Data, target: str, **options: Any) -> Model:
        """Train a model and wait for it. Under a name in use, it is the next version.

        Parameters
        ----------
        dataset : Dataset, str or table
            The rows to learn from.
        target : str
            The column to predict.
        **options
            `name`, and the fields of `counterpoise.search.TrainSpec`, such as `time_budget_s`.

        Returns
        -------
        Model
            The stored model's report, with its `metrics`, `leaderboard` and `warnings`.
        """
        return self.models.get(self._run_on("models", dataset, options, target=target))

    def retrain(self, model: ModelSummary | str, **options: Any) -> Retrained:
        """Repeat a model's request on a `stream` or a `dataset_id`, and compare the two."""
        id = self._run(f"{self.models.path(model).removeprefix('/v1/')}/retrain", **options)
        lineage = self.models.lineage(id).model_dump()
        return Retrained(**dict(self.models.get(id)), retraining=lineage["retraining"])

    def compare(self, datasets: Sequence[Data], target: str, **options: Any) -> Comparison:
        """Cross-validate `pipelines` on the same folds, and test their differences."""
        with ExitStack() as stack:
            ids = [stack.enter_context(self._dataset_id(dataset)) for dataset in datasets]
            made = self._run("comparisons", dataset_ids=ids, target=target, **options)
        return self.comparisons.get(made)

    def evaluate(
        self,
        models: ModelSummary | str | Sequence[ModelSummary | str],
        dataset: Data,
        **options: Any,
    ) -> Evaluation:
        """Judge one model or several on a dataset that holds the true answers."""
        listed = [models] if isinstance(models, ModelSummary | str) else models
        body = {**options, "models": list(map(id_of, listed))}
        return self.evaluations.get(self._run_on("evaluations", dataset, body))

    def document(
        self, model: ModelSummary | str, evaluation: Evaluation | str | None = None
    ) -> bytes:
        """The model's validation document, as HTML. By default it shows the latest evaluation."""
        params = {"evaluation": evaluation and id_of(evaluation)}
        return self.models.call("GET", model, "document", params=params)

    def predict(self, model: ModelSummary | str, data: Data, **options: Any) -> Prediction:
        """Score rows in one request.

        Parameters
        ----------
        model : Model or str
            The model, its id or its name.
        data : table of shape (n_rows, n_columns)
            The rows, with the columns that the model reads.
        **options
            `threshold` or `decision` in place of the model's own, `reasons`, and `stream`.

        Returns
        -------
        Prediction
            `labels` and `probabilities`, or for a numeric target `values`, each of n_rows
            items. `to_frame()` gives them as a Polars frame.
        """
        request = {"params": options, "creates": "stream" in options, **as_body(data)}
        reply = self.models.call("POST", model, "predict", **request)
        return Prediction.model_validate_json(reply)

    def score(self, model: ModelSummary | str, dataset: Data, **options: Any) -> Batch:
        """Score a dataset on the server, into the new dataset `dataset_id`."""
        return self.batches.get(self._run_on("batches", dataset, options, model=id_of(model)))

    def explain(
        self, model: ModelSummary | str, rows: Data, label: Label | None = None
    ) -> Explanation:
        """Split the score of each row, of a frame or a list of dicts, among the columns."""
        listed = rows if isinstance(rows, list) else as_frame(rows).to_dicts()
        reply = self.models.call("POST", model, "explain", json={"rows": listed, "label": label})
        return Explanation.model_validate_json(reply)

    def curve(self, model: ModelSummary | str, **options: Any) -> Curve:
        """Precision, recall and the alert rate at each threshold, on held-out rows."""
        return Curve.model_validate_json(self.models.call("GET", model, "curve", params=options))

    def set_decision(self, model: ModelSummary | str, decision: Mapping[str, Any]) -> Decision:
        """Save the default rule, such as `{"rule": "min_recall", "value": 0.8}`."""
        return Decision.model_validate_json(
            self.models.call("PUT", model, "decision", json=decision)
        )

    def rules(self, model: ModelSummary | str) -> list[ReadableRule]:
        """The if-then rules of a decision tree, XCS or UCS."""
        return self.models.list_under(model, "rules", ReadableRule)

    def methods(self, **filters: str) -> list[Method]:
        """The resamplers and learners, with their parameters."""
        return list(paged(self._connection, "/v1/methods", Method, filters))

    def create_key(self, name: str, scope: str = "write") -> NewKey:
        """A key for this key's project. `keys.delete` revokes it."""
        reply = self._connection.call("POST", "/v1/keys", json={"name": name, "scope": scope})
        return NewKey.model_validate_json(reply)

    def submit(self, collection: str, **body: Any) -> Job:
        """Queue a job, as in `submit("models", dataset_id=..., target=...)`, and do not wait."""
        reply = self._connection.call("POST", f"/v1/{collection}", json=body, creates=True)
        return Job.model_validate_json(reply)

    def wait(self, job: Job | str) -> Job:
        """The job once it has succeeded. Its failure is raised."""
        with listening(self._progress) as listen:
            while True:
                reply = self._connection.call(
                    "GET", self.jobs.path(job), params={"wait": WAIT_SECONDS}
                )
                listen(job := Job.model_validate_json(reply))
                if job.error:
                    raise ServerError(job.error.detail, job.error.status, job.error.type)
                if job.status == "cancelled":
                    raise JobCancelledError(f"The job {job.id} was cancelled.")
                if job.has_ended:
                    return job

    def cancel(self, job: Job | str) -> Job:
        """Stop a job. Nothing that it made is stored."""
        return Job.model_validate_json(self.jobs.call("POST", job, "cancel"))

    def _upload(self, data: Data, name: str | None = None, **options: Any) -> tuple[Dataset, bool]:
        """The dataset, and whether it is a new one."""
        params = {"name": name_of(data) if name is None and is_location(data) else name, **options}
        if numbered := numbered_categories(data):
            params["types"] = dict.fromkeys(numbered, "category") | dict(options.get("types") or {})
        content, creates = as_file(data), not options.get("reuse")
        with self._connection.stream(
            "POST", "/v1/datasets", params=params, content=content, creates=creates
        ) as reply:
            dataset = Dataset.model_validate_json(reply.read())
            return dataset, reply.status_code == HTTPStatus.CREATED

    @contextmanager
    def _dataset_id(self, table: Data) -> Iterator[str]:
        if isinstance(table, Dataset) or (isinstance(table, str) and _is_id(table)):
            yield id_of(table)
            return
        with self.uploaded(table) as dataset:
            for warning in dataset.warnings:
                # The caller never holds the dataset, and would not see them.
                warnings.warn(f"{dataset.name}: {warning}", stacklevel=1)
            yield dataset.id

    def _run_on(self, collection: str, table: Data, options: dict[str, Any], **body: Any) -> str:
        with self._dataset_id(table) as id:
            return self._run(collection, **options | body | {"dataset_id": id})

    def _run(self, collection: str, **body: Any) -> str:
        """The id of what the job made. Ctrl-C cancels the job."""
        job = self.submit(collection, **body)
        try:
            return str(self.wait(job).result).rpartition("/")[2]
        except KeyboardInterrupt:
            with suppress(CounterpoiseError):
                self.cancel(job)
            raise


def _is_id(text: str) -> bool:
    """An id has no dot, slash or wildcard, and is no file or folder here."""
    return not (re.search(r"[./\\*?]", text) or Path(text or "?").exists())
