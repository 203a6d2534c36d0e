from functools import cache
from typing import Annotated

from fastapi import APIRouter, Query

from counterpoise_service.api.paging import page_of
from counterpoise_service.jobs.kinds import import_kinds
from counterpoise_service.methods.schemas import Method, MethodFilter
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1/methods", tags=["methods"])


@router.get("")
def list_methods(query: Annotated[MethodFilter, Query()]) -> Page[Method]:
    """Every resampler and learner, with its parameters."""
    methods = [
        method
        for method in _described()
        if query.kind in (None, method.kind) and query.task in (None, *method.tasks)
    ]
    return page_of(methods, query)


@cache
def _described() -> list[Method]:
    import_kinds()  # Never beside the warm-up's own imports.
    from counterpoise import catalogue  # It loads scikit-learn, which a starting server does not.

    return [
        Method(
            kind=method.kind,
            name=method.name,
            summary=method.summary,
            family=method.family,
            tasks=list(method.tasks),
            params=method.params.model_json_schema(),
        )
        for method in sorted(catalogue.methods(), key=lambda m: (m.kind, m.name, m.tasks))
    ]
