import numpy as np
from fastapi import APIRouter, Response
from pydantic import BaseModel

from counterpoise_service.api.paging import PageQuery, page_of
from counterpoise_service.api.problems import problems
from counterpoise_service.errors import NotFoundError
from counterpoise_service.samples.recipes import RECIPES
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1/samples", tags=["samples"])


class Sample(BaseModel):
    """A generated table."""

    name: str
    target: str
    summary: str


@router.get("")
def list_samples(paging: PageQuery) -> Page[Sample]:
    """Generated tables to try the service on."""
    samples = [Sample(name=name, target=r.target, summary=r.summary) for name, r in RECIPES.items()]
    return page_of(samples, paging)


@router.get(
    "/{sample}",
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}, **problems(404)},
)
def read_sample(sample: str) -> Response:
    """The table as CSV, the same every time. Nothing is stored until it is uploaded."""
    if sample not in RECIPES:
        raise NotFoundError(f"There is no sample {sample!r}. There are {', '.join(RECIPES)}.")
    table = RECIPES[sample].make(np.random.default_rng(0))
    return Response(table.write_csv(), media_type="text/csv")
