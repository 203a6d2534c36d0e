"""The long-lived programs: a server with a job runner inside, and a runner alone."""

import asyncio
import logging
import multiprocessing
import os
import signal
import socket
import sys
import tempfile
from functools import partial
from threading import Event, Thread
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from counterpoise_service.database.engine import Database
from counterpoise_service.database.startup import open_database
from counterpoise_service.errors import SetupError
from counterpoise_service.garbage_collection import end_start
from counterpoise_service.jobs.runner import Runner
from counterpoise_service.observability.logs import start_logging
from counterpoise_service.settings import Settings

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 3
# Longer than the minute for which load balancers reuse an idle connection.
KEEP_ALIVE_SECONDS = 75
# A silent server process is restarted. On a busy machine its imports alone outlast the default.
WORKER_SILENCE_SECONDS = 120
# The event loop waits this long for a busy thread after each of its system calls.
SWITCH_SECONDS = 0.0002


class PrivateServer(uvicorn.Server):
    """A command's own server. Uvicorn's pauses on the way out would add 0.15 s to each command."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__(uvicorn_config(app))
        self.stopping = Event()

    async def main_loop(self) -> None:
        await asyncio.to_thread(self.stopping.wait)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.server_state.tasks or self.server_state.connections:
            return await super().shutdown(sockets)
        for server in self.servers:
            server.close()
        return await self.lifespan.shutdown()


def serve(settings: Settings) -> None:
    _prepare_process()
    with _listen(settings) as listener:
        database = _open(settings)
        with Runner(database, settings) as runner:
            # Only now, so that the runner's child does its own imports meanwhile.
            from counterpoise_service.api.connections import LimitedConnection
            from counterpoise_service.app import create_app

            connection = partial(LimitedConnection, timeout=settings.client_timeout_seconds)
            host, port = listener.getsockname()[:2]
            log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
            if settings.workers == 1:
                app = create_app(settings, database, runner.announce)
                uvicorn.Server(uvicorn_config(app, http=connection)).run([listener])
            else:
                factory = partial(_app_of_server_process, settings)
                config = uvicorn_config(
                    factory, factory=True, workers=settings.workers, http=connection
                )
                with tempfile.TemporaryDirectory() as folder:
                    # Each process keeps its metrics there, and any of them reports all.
                    os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
                    Multiprocess(config, [listener]).run()


def work(settings: Settings) -> None:
    _prepare_process()
    with Runner(_open(settings), settings):
        log.info("Waiting for jobs")
        Event().wait()


def uvicorn_config(app: Any, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=WORKER_SILENCE_SECONDS,
        **options,
    )


def _prepare_process() -> None:
    end_start()
    start_logging()
    sys.setswitchinterval(SWITCH_SECONDS)
    # Leave through the `with` blocks, so that running jobs go back to the queue.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))


def _open(settings: Settings) -> Database:
    database = open_database(settings)
    # Forms and exports pass through temporary files as large as their tables.
    tempfile.tempdir = os.environ["TMPDIR"] = str(settings.scratch_dir)
    return database


def _listen(settings: Settings) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(
            settings.host, settings.port, type=socket.SOCK_STREAM
        )[0]
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
            "Choose another --host or --port."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _app_of_server_process(settings: Settings) -> ASGIApp:
    """One of several server processes. Their parent runs the jobs, and they end with it."""
    from counterpoise_service.app import create_app

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    start_logging()
    sys.setswitchinterval(SWITCH_SECONDS)
    Thread(target=end_with_parent, daemon=True).start()
    return create_app(settings, Database.connect(settings))
