"""A child process that runs jobs, as its runner sees it. They speak JSON over a socket."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing import Pipe
from typing import TYPE_CHECKING, Any

import psutil
from pydantic import BaseModel
from pydantic_core import from_json

from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise_service.jobs.queue import Claim

# Leads the child's process group, and kills the group when its input closes, as it does however
# the runner dies. A thread in the child could not promise that: compiled code holds the GIL.
GUARD = ["/bin/sh", "-c", "read line; kill -s KILL 0"]
PROGRAM = (
    "from counterpoise_service.garbage_collection import begin_start; begin_start(); "
    "from counterpoise_service.jobs.child import main; main()"
)


class WorkerConfig(BaseModel):
    """A child's first message. A child that is to run `only_kind` imports no other."""

    settings: Settings
    only_kind: str | None


class ChildProcess:
    def __init__(self, settings: Settings, only_kind: str | None) -> None:
        self.only_kind = only_kind
        self._guard = subprocess.Popen(GUARD, stdin=subprocess.PIPE, process_group=0)
        self.channel, far_end = Pipe()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-Pc", PROGRAM, str(far_end.fileno())],
                stdin=subprocess.DEVNULL,
                # What a library prints must not mix with the output of `--json`.
                stdout=sys.__stderr__,
                pass_fds=[far_end.fileno()],
                process_group=self._guard.pid,
            )
        self._send(WorkerConfig(settings=settings, only_kind=only_kind).model_dump_json())

    def begin(self, claim: "Claim") -> None:
        self._send(claim.model_dump_json())

    def messages(self) -> list[dict[str, Any]]:
        """What the child has said since the last call."""
        said = []
        with suppress(EOFError, OSError):
            while self.channel.poll():
                said.append(from_json(self.channel.recv_bytes()))
        return said

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    @property
    def memory_bytes(self) -> int:
        try:
            return psutil.Process(self._process.pid).memory_info().rss
        except psutil.Error:
            return 0

    def kill(self) -> None:
        """End the child and every process that it started."""
        if self.channel.closed:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()
        self._process.wait()
        self.channel.close()

    def _send(self, message: str) -> None:
        # The runner learns of a dead child from `is_alive`.
        with suppress(OSError):
            self.channel.send_bytes(message.encode())
