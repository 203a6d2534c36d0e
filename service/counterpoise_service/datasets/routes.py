from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse

from counterpoise_service.api.bodies import FILE_CONTENT, received_file
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.downloads import ROWS_RESPONSE, download_rows
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.options import parse_options, query_parameters
from counterpoise_service.api.paging import PageQuery, page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import newest_first
from counterpoise_service.datasets.orm import DatasetRow
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.schemas import (
    Dataset,
    DatasetChanges,
    RowsQuery,
    Target,
    TargetQuery,
    UploadOptions,
)
from counterpoise_service.datasets.targets import describe_target
from counterpoise_service.datasets.uploading import store_upload
from counterpoise_service.datasets.writing import change_dataset
from counterpoise_service.predictions.workload import Workload
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])


@router.post(
    "",
    status_code=201,
    responses={200: {"model": Dataset, "description": "With `reuse`, the earlier dataset."}},
    openapi_extra={
        "parameters": query_parameters(UploadOptions),
        "requestBody": {"required": True, "content": FILE_CONTENT},
    },
)
async def upload_dataset(
    request: Request, response: Response, caller: CurrentCaller, idempotency: Idempotency
) -> Dataset:
    """Store a CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, ARFF or KEEL file, gzipped or not.

    A zip archive of such files with the same columns is one table.
    Send it as the body, or as the part `file` of a form, whose other fields may hold the options.
    """
    query = request.query_params.multi_items()
    parse_options(UploadOptions, query)  # Refuse a misspelt option before gigabytes arrive.
    settings = caller.services.settings
    async with received_file(request, settings.scratch_dir) as upload:
        options = parse_options(UploadOptions, [*query, *upload.fields])
        name = options.name or upload.filename or "dataset"
        with Workload(request) as work:
            dataset, is_new = await work.run_aside(
                store_upload, upload.path, name, options, settings, idempotency
            )
    response.status_code = 201 if is_new else 200
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return dataset


@router.get("")
def list_datasets(caller: CurrentCaller, paging: PageQuery) -> Page[Dataset]:
    """Datasets, newest first."""
    with caller.database.read() as session:
        return page(session, newest_first(DatasetRow), paging, Dataset.model_validate)


@router.get("/{id}", responses=problems(404))
def read_dataset(id: str, caller: CurrentCaller) -> Dataset:
    """A dataset's size, column types and warnings."""
    with caller.database.read() as session:
        return Dataset.model_validate(DatasetRow.find(session, id))


@router.patch("/{id}", responses=problems(404, 409))
def update_dataset(id: str, changes: DatasetChanges, caller: CurrentCaller) -> Dataset:
    """Give columns other types. They are read again as they were written, the way the file was.

    Models and reports that were made from the dataset stay as they are.
    """
    return change_dataset(caller.database, id, changes, caller.services.settings.scratch_dir)


@router.get(
    "/{id}/rows",
    response_class=StreamingResponse,
    responses=ROWS_RESPONSE | problems(404),
)
def read_rows(id: str, caller: CurrentCaller, query: Annotated[RowsQuery, Query()]) -> Response:
    """Stream the rows. `json` is a list of objects."""
    frames = StoredDataset(caller.database, id).frames(query.offset, query.limit)
    return download_rows(frames, query.format, id)


@router.get("/{id}/target", responses=problems(404))
def read_target(id: str, caller: CurrentCaller, query: Annotated[TargetQuery, Query()]) -> Target:
    """The task that a column would set as the target, and its classes."""
    return describe_target(StoredDataset(caller.database, id), query)


@router.delete("/{id}", status_code=204, responses=problems(404))
def delete_dataset(id: str, caller: CurrentCaller) -> None:
    """Delete the rows and free their space. Models and reports made from them are kept."""
    with caller.database.write() as session:
        session.delete(DatasetRow.find(session, id))
