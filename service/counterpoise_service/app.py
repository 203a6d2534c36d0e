"""The web application: its routers, middleware and error handling."""

import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from threading import Thread

from fastapi import Depends, FastAPI
from starlette.middleware import Middleware

from counterpoise_service.access import routes as keys
from counterpoise_service.access.gate import NO_KEY_YET, AuthMiddleware, is_loopback
from counterpoise_service.access.keyring import Keyring
from counterpoise_service.api import health
from counterpoise_service.api.bodies import BodyLimit
from counterpoise_service.api.caller import Caller
from counterpoise_service.api.openapi import describe_api
from counterpoise_service.api.options import refuse_stray_query
from counterpoise_service.api.problems import handle_errors
from counterpoise_service.api.redirects import RelativeRedirects
from counterpoise_service.api.services import Services
from counterpoise_service.batches import routes as batches
from counterpoise_service.comparisons import routes as comparisons
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets import routes as datasets
from counterpoise_service.documents import routes as documents
from counterpoise_service.evaluations import routes as evaluations
from counterpoise_service.jobs import routes as jobs
from counterpoise_service.jobs.kinds import import_kinds
from counterpoise_service.labellings import routes as labellings
from counterpoise_service.methods import routes as methods
from counterpoise_service.models import decisions, explanations
from counterpoise_service.models import routes as models
from counterpoise_service.monitoring import routes as monitoring
from counterpoise_service.observability import observing
from counterpoise_service.outliers import routes as outliers
from counterpoise_service.predictions import routes as predictions
from counterpoise_service.predictions.cache import ModelCache
from counterpoise_service.predictions.routing import FastRouter
from counterpoise_service.profiles import routes as profiles
from counterpoise_service.protocols import inference, mlflow
from counterpoise_service.registry import aliases, transfer
from counterpoise_service.resamplings import routes as resamplings
from counterpoise_service.retraining import routes as retraining
from counterpoise_service.samples import routes as samples
from counterpoise_service.settings import Settings
from counterpoise_service.streams import routes as streams
from counterpoise_service.streams.recorder import StreamWriters
from counterpoise_service.web.routes import serve_pages

log = logging.getLogger(__name__)

SCORING_ROUTERS = (predictions.router, inference.router, mlflow.router)
ROUTERS = (
    *SCORING_ROUTERS,
    datasets.router,
    jobs.router,
    profiles.router,
    models.router,
    decisions.router,
    explanations.router,
    aliases.router,
    transfer.router,
    monitoring.router,
    streams.router,
    streams.of_models,
    retraining.router,
    batches.router,
    resamplings.router,
    outliers.router,
    labellings.router,
    comparisons.router,
    evaluations.router,
    documents.router,
    keys.router,
    methods.router,
    samples.router,
    health.router,
    observing.router,
)


def create_app(
    settings: Settings,
    database: Database,
    on_queued: Callable[[str], None] = lambda job_id: None,
    owner_of: str | None = None,
) -> FastAPI:
    """`owner_of` is for a command's private socket, where every caller is that project's admin."""
    caches = ModelCache(database, settings), Keyring(database)
    services = Services(
        settings, database, *caches, on_queued, StreamWriters(database), not owner_of
    )
    owner = Caller(owner_of, services, "admin") if owner_of else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if settings.warm_up:
            Thread(target=import_kinds, name="warm-up", daemon=True).start()
        with services.watching(), services.streams.maintained():
            if not (owner or services.keys.is_in_use or is_loopback(settings.host)):
                log.warning(NO_KEY_YET)
            yield

    app = FastAPI(
        title="Counterpoise",
        summary="Characterize, train and serve models for tables whose interesting rows are rare.",
        description="To try the examples, first execute `POST /v1/datasets` and `POST /v1/models`.",
        version=version("counterpoise"),
        # Outermost first. Plain ASGI only: predictions pass through here too.
        middleware=[
            Middleware(observing.ObservabilityMiddleware, settings),
            Middleware(AuthMiddleware, services, owner),
            Middleware(BodyLimit, settings),
            Middleware(FastRouter, SCORING_ROUTERS),
            Middleware(RelativeRedirects),
        ],
        # Looking for an OpenTelemetry provider would slow every request.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    handle_errors(app)
    for router in ROUTERS:
        app.include_router(router, dependencies=[Depends(refuse_stray_query)])
    serve_pages(app)
    describe_api(app)
    return app
