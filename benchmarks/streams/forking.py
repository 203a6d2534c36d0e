"""Servers that start in a fraction of the usual time, from a parent that has done their imports."""

import multiprocessing
import os
import time
from contextlib import contextmanager

import httpx
import numpy as np

import counterpoise_service.app  # noqa: F401
from counterpoise.history.numbering import Numbering
from counterpoise_service.server import serve
from counterpoise_service.settings import Settings
from tests.fixtures.server import Server, free_port, is_ready

# Loading a first kernel sets Numba up.
Numbering().add(np.arange(1))


@contextmanager
def forked_server(**settings):
    """Yield a ready `Server`, and kill it with SIGKILL on leaving."""
    context, port = multiprocessing.get_context("forkserver"), free_port()
    context.set_forkserver_preload([__name__, "counterpoise.scoring.model"])
    process = context.Process(target=_serve, args=[Settings(**settings, port=port)])
    process.start()
    try:
        while not is_ready((url := f"http://127.0.0.1:{port}") + "/ready"):
            assert process.is_alive(), "The server did not start."
            time.sleep(0.05)
        with httpx.Client(base_url=url, timeout=3600, trust_env=False) as http:
            yield Server(url, process, http, None)
    finally:
        process.kill()
        process.join()


def _serve(settings):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    serve(settings)
