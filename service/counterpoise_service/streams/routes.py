from dataclasses import replace
from functools import partial
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from counterpoise_service.api.bodies import FILE_CONTENT
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.downloads import ROWS_RESPONSE, download_rows
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.options import query_parameters
from counterpoise_service.api.paging import PageQuery, page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import newest_first
from counterpoise_service.datasets.schemas import Dataset
from counterpoise_service.monitoring.labels import monitored
from counterpoise_service.predictions.inputs import Body
from counterpoise_service.predictions.routing import path_parameters
from counterpoise_service.predictions.schemas import DecisionOptions
from counterpoise_service.predictions.workload import Workload
from counterpoise_service.schemas import Page
from counterpoise_service.streams import deleting, monitoring, periods, snapshots, submitting
from counterpoise_service.streams.creating import stage_stream
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.schemas import (
    Activity,
    ActivityQuery,
    Appended,
    AppendOptions,
    DriftQuery,
    Erased,
    EraseQuery,
    EventRows,
    EventsQuery,
    SnapshotRequest,
    Stream,
    StreamDrift,
    StreamRequest,
)
from counterpoise_service.streams.store import described

router = APIRouter(prefix="/v1/streams", tags=["streams"])
of_models = APIRouter(
    prefix="/v1/models/{model}", tags=["monitoring"], responses=problems(404, 409)
)


@router.post("", status_code=201, responses=problems(404, 409))
def create_stream(
    request: StreamRequest, caller: CurrentCaller, idempotency: Idempotency, response: Response
) -> Stream:
    """Start a stream with a dataset's columns and rows."""
    staged = partial(stage_stream, caller.database, request, caller.services.settings.scratch_dir)
    stream = idempotency.write(Stream, staged, request)
    response.headers["Location"] = f"/v1/streams/{quote(stream.name)}"
    return read_stream(stream.id, caller) if stream.keep_for else stream


@router.get("")
def list_streams(caller: CurrentCaller, paging: PageQuery) -> Page[Stream]:
    """Streams, newest first."""
    with caller.database.read() as session:
        return page(session, newest_first(StreamRow), paging, described)


@router.post(
    "/{name}/events",
    responses=problems(404),
    openapi_extra={
        "parameters": [
            *path_parameters("name"),
            *(
                p
                for p in query_parameters(AppendOptions)
                if p["name"] not in DecisionOptions.model_fields
            ),
        ],
        "requestBody": {
            "required": True,
            "content": {
                "application/json": {"schema": EventRows.model_json_schema()},
                **FILE_CONTENT,
            },
        },
    },
)
async def append_events(request: Request) -> Appended:
    """Add events. A row with only the `id` and the target sets or corrects that event's label."""
    body = await Body.of(request, AppendOptions)
    with Workload(request) as work:
        return await submitting.append(request, work, body, request.path_params["name"])


@router.get(
    "/{name}/events",
    response_class=StreamingResponse,
    responses=ROWS_RESPONSE | problems(404),
)
def read_events(
    name: str, caller: CurrentCaller, query: Annotated[EventsQuery, Query()]
) -> Response:
    """The events in order of arrival, each with its latest label and its first answer."""
    frames = snapshots.exported(StoredStream(caller.database, name), query)
    return download_rows(frames, query.format, "events")


@router.delete("/{name}/events", responses=problems(404))
def erase_events(
    name: str, caller: CurrentCaller, entity: Annotated[EraseQuery, Query()]
) -> Erased:
    """Delete one entity's events from the database, and from every server's memory."""
    erased = deleting.erase(caller.database, name, entity)
    caller.services.streams.forget_erased()
    return erased


@router.post("/{name}/snapshots", status_code=201, responses=problems(404, 409))
def create_snapshot(
    name: str,
    caller: CurrentCaller,
    idempotency: Idempotency,
    response: Response,
    request: SnapshotRequest = SnapshotRequest(),  # noqa: B008
) -> Dataset:
    """Make a dataset of the events whose labels are due, to train on."""
    scratch_dir = caller.services.settings.scratch_dir
    staged = partial(snapshots.stage_snapshot, caller.database, name, request, scratch_dir)
    dataset = idempotency.write(Dataset, staged, request)
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return dataset


@router.get("/{name}/activity", responses=problems(404))
def read_activity(
    name: str, caller: CurrentCaller, query: Annotated[ActivityQuery, Query()]
) -> Activity:
    """The events, alerts and labels of each period."""
    return periods.activity(StoredStream(caller.database, name), query)


@router.get("/{name}", responses=problems(404))
def read_stream(name: str, caller: CurrentCaller) -> Stream:
    """A stream's columns, and how many events and labels it holds."""
    deleting.expire(caller.database, StoredStream(caller.database, name).key)
    return described(StoredStream(caller.database, name).row)


@router.delete("/{name}", status_code=204, responses=problems(404))
def delete_stream(name: str, caller: CurrentCaller) -> None:
    """Delete the stream with its events, labels and answers. Datasets and models are kept."""
    deleting.delete_stream(caller.database, name)
    caller.services.streams.forget_erased()


@of_models.get("/drift")
def read_drift(
    model: str, caller: CurrentCaller, query: Annotated[DriftQuery, Query()]
) -> StreamDrift:
    """Compare the events that this version answered in a stream with its training rows."""
    served = caller.model(model)
    served = replace(served, model=monitored(caller, served))
    return monitoring.drift(StoredStream(caller.database, query.stream), served, query)
