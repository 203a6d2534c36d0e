"""Routes that read their own requests, and the short cut that takes scoring straight to them."""

from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter, Request
from fastapi.routing import APIRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from counterpoise_service.api.bodies import FILE_CONTENT
from counterpoise_service.api.options import query_parameters
from counterpoise_service.api.problems import answer_error
from counterpoise_service.predictions.schemas import PredictOptions, PredictRequest

# The rules that it refers to are among the components already, through other routes.
ROWS_SCHEMA = PredictRequest.model_json_schema(ref_template="#/components/schemas/{model}")
del ROWS_SCHEMA["$defs"]


class PlainRoute(APIRoute):
    """FastAPI documents it, but injects no dependencies and does not validate the reply."""

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


class FastRouter:
    """FastAPI's routing takes as long as scoring a row, so these routers' POSTs go around it."""

    def __init__(self, app: ASGIApp, routers: Sequence[APIRouter]) -> None:
        self.app = app
        routes = (route for router in routers for route in router.routes)
        self.routes = [r for r in routes if isinstance(r, PlainRoute) and r.methods == {"POST"}]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        for route in self.routes if scope.get("method") == "POST" else ():
            if found := route.path_regex.match(scope["path"]):
                scope["route"], scope["path_params"] = route, found.groupdict()
                request = Request(scope, receive)
                try:
                    response = await route.endpoint(request)
                except Exception as error:
                    response = await answer_error(request, error)
                return await response(scope, receive, send)
        return await self.app(scope, receive, send)


def path_parameters(*names: str) -> list[dict[str, Any]]:
    return [
        {"name": n, "in": "path", "required": True, "schema": {"type": "string"}} for n in names
    ]


def takes_rows(options: type[PredictOptions]) -> dict[str, Any]:
    """For OpenAPI: a model's route whose body is JSON rows or a file."""
    content = {"application/json": {"schema": ROWS_SCHEMA}, **FILE_CONTENT}
    return {
        "parameters": [*path_parameters("model"), *query_parameters(options)],
        "requestBody": {"required": True, "content": content},
    }
