"""A private server inside this process, so that a command treats a local store as it does a URL."""

import socket
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Thread
from typing import TYPE_CHECKING

from counterpoise_service.jobs.process import ChildProcess
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    import httpx


@contextmanager
def embedded_server(
    settings: Settings, job_kind: str | None, project: str
) -> Iterator["httpx.BaseTransport"]:
    """Serve on a socket that only this user can open. `job_kind` is the work to prepare for."""
    settings = settings.model_copy(update={"job_slots": 1, "warm_up": False, "log_requests": False})
    with ExitStack() as stack:
        if child := ChildProcess(settings, job_kind) if job_kind else None:
            stack.callback(child.kill)
        # Only now, so that the child does its own imports meanwhile.
        import httpx

        from counterpoise_service.app import create_app
        from counterpoise_service.database.startup import open_database
        from counterpoise_service.jobs.runner import Runner
        from counterpoise_service.server import PrivateServer

        database = open_database(settings)
        stack.callback(database.engine.dispose)
        runner = Runner(database, settings, child)
        if child:
            stack.enter_context(runner)
        path = stack.enter_context(tempfile.TemporaryDirectory(prefix="counterpoise-")) + "/socket"
        listener = stack.enter_context(socket.create_server(path, family=socket.AF_UNIX))
        server = PrivateServer(create_app(settings, database, runner.announce, owner_of=project))
        thread = Thread(target=server.run, args=[[listener]], name="embedded-server")
        thread.start()
        try:
            # The socket has no TLS, so loading the certificates would only take time.
            yield httpx.HTTPTransport(uds=path, verify=False)
        finally:
            server.stopping.set()
            thread.join()
