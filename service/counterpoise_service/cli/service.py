"""The commands that run or describe the service."""

from typing import Annotated

from counterpoise_service.cli.connecting import settings_of
from counterpoise_service.cli.options import StoreFlags, flag

JobSlots = Annotated[int | None, flag("--job-slots", "Jobs to run at once; default: 2.")]
Scheduler = Annotated[str | None, flag("--scheduler", "Run fits on this Dask scheduler.")]


def serve(
    store: StoreFlags,
    host: Annotated[str | None, flag("--host", "The address; default: 127.0.0.1.")] = None,
    port: Annotated[int | None, flag("--port", "The port; default: 8000.")] = None,
    workers: Annotated[int | None, flag("--workers", "Server processes; default: 1.")] = None,
    job_slots: JobSlots = None,
    scheduler: Scheduler = None,
) -> None:
    """Run the HTTP service, with a job runner inside."""
    from counterpoise_service import server

    server.serve(
        settings_of(
            store, host=host, port=port, workers=workers, job_slots=job_slots, scheduler=scheduler
        )
    )


def worker(store: StoreFlags, job_slots: JobSlots = None, scheduler: Scheduler = None) -> None:
    """Run jobs only, for a server on the same database."""
    from counterpoise_service import server

    server.work(settings_of(store, job_slots=job_slots, scheduler=scheduler))


def openapi() -> None:
    """Print the OpenAPI document, as YAML."""
    import yaml

    from counterpoise_service.app import create_app
    from counterpoise_service.database.engine import Database

    settings = settings_of(StoreFlags())
    document = create_app(settings, Database.connect(settings)).openapi()
    yaml.SafeDumper.ignore_aliases = lambda self, data: True  # type: ignore[method-assign]
    print(yaml.safe_dump(document, sort_keys=False, width=100), end="")
