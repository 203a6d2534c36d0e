"""The web application: its routers, middleware and error handling."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version
from threading import Thread

from fastapi import FastAPI

from counterpoise_service.api import health
from counterpoise_service.api.middleware import middleware
from counterpoise_service.api.openapi import describe_api
from counterpoise_service.api.problems import handle_errors
from counterpoise_service.comparisons import routes as comparisons
from counterpoise_service.database.engine import Database
from counterpoise_service.datasets import routes as datasets
from counterpoise_service.jobs import routes as jobs
from counterpoise_service.jobs.kinds import import_kinds
from counterpoise_service.methods import routes as methods
from counterpoise_service.models import decisions, explanations
from counterpoise_service.models import routes as models
from counterpoise_service.outliers import routes as outliers
from counterpoise_service.predictions import routes as predictions
from counterpoise_service.predictions.cache import ModelCache
from counterpoise_service.profiles import routes as profiles
from counterpoise_service.resamplings import routes as resamplings
from counterpoise_service.services import Services
from counterpoise_service.settings import Settings

# Tried in this order, so predictions come first.
ROUTERS = (
    predictions.router,
    datasets.router,
    jobs.router,
    profiles.router,
    models.router,
    decisions.router,
    explanations.router,
    resamplings.router,
    outliers.router,
    comparisons.router,
    methods.router,
    health.router,
)


def create_app(
    settings: Settings, database: Database, on_queued: Callable[[str], None] = lambda job_id: None
) -> FastAPI:
    services = Services(settings, database, ModelCache(database, settings), on_queued)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if settings.warm_up:
            Thread(target=import_kinds, name="warm-up", daemon=True).start()
        with services.models.watching():
            yield

    app = FastAPI(
        title="Counterpoise",
        summary="Characterize, train and serve models for tables whose interesting rows are rare.",
        version=version("counterpoise"),
        middleware=middleware(services),
        lifespan=lifespan,
        redoc_url=None,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    handle_errors(app)
    for router in ROUTERS:
        app.include_router(router)
    describe_api(app)
    return app
