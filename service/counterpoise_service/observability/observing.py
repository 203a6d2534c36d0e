"""Every request gets an id, a line in the log and a place in the metrics."""

import asyncio
import random
import re
import time
from contextlib import suppress
from http import HTTPMethod
from typing import get_args

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from sqlalchemy import func, select
from sqlalchemy.exc import SQLAlchemyError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.problems import problem_response
from counterpoise_service.errors.problems import problem
from counterpoise_service.jobs.orm import JobRow
from counterpoise_service.jobs.schemas import Status
from counterpoise_service.observability import logs
from counterpoise_service.observability.metrics import exposition, gauge, request_timer
from counterpoise_service.settings import Settings
from counterpoise_service.streams.gauges import stream_gauges

GIVEN_ID = re.compile(rb"[\w.:=/+-]{1,128}")
METHODS = frozenset(method.value for method in HTTPMethod)
STOPPING = problem(503, "stopping", "The server is stopping", "Send the request again.")

router = APIRouter(tags=["service"])


@router.get("/metrics", response_class=PlainTextResponse)
def read_metrics(caller: CurrentCaller) -> Response:
    """The server's requests, and the project's scored rows, jobs and streams, for Prometheus."""
    jobs: dict[str, int] = {}
    with suppress(SQLAlchemyError), caller.database.read() as session:
        counts = session.execute(select(JobRow.status, func.count()).group_by(JobRow.status))
        jobs = dict.fromkeys(get_args(Status), 0) | dict(counts.all())
    of_jobs = gauge("jobs", "Stored jobs.", ["status"], (([s], n) for s, n in jobs.items()))
    content = exposition(caller.project, [of_jobs, *stream_gauges(caller)])
    return Response(content, media_type=CONTENT_TYPE_PLAIN_0_0_4)


class ObservabilityMiddleware:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.is_logging = app, settings.log_requests
        if self.is_logging:
            logs.start_request_log()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        start, status, id = time.perf_counter(), 0, _id_of(scope)
        logs.request_id.set(id)

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", id.encode())]
            await send(message)

        try:
            return await self.app(scope, receive, send_with_id)
        except asyncio.CancelledError:
            # Only a server that is stopping cancels requests, and it would answer a bare 500.
            if not status:
                await problem_response(STOPPING, scope["path"])(scope, receive, send_with_id)
        finally:
            self._record(scope, id, status or 500, time.perf_counter() - start)

    def _record(self, scope: Scope, id: str, status: int, seconds: float) -> None:
        """The route's pattern stands for the path, and the query is left out."""
        route = getattr(scope.get("route"), "path", "(none)")
        method = scope["method"] if scope["method"] in METHODS else "OTHER"
        request_timer(method, route, status).observe(seconds)
        if self.is_logging:
            fields = {"request_id": id, "method": method, "route": route, "status": status}
            named = scope.get("path_params", {}) if status < 400 else {}
            logs.log_request({**fields, "ms": int(seconds * 1e6) / 1e3, **named})


def _id_of(scope: Scope) -> str:
    for name, value in scope["headers"]:
        if name == b"x-request-id" and GIVEN_ID.fullmatch(value):
            return value.decode()
    return f"{random.getrandbits(96):024x}"
