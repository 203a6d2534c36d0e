"""How much memory the jobs of one runner may take together."""

from contextlib import suppress
from pathlib import Path

import psutil

from counterpoise_service.errors.problems import problem
from counterpoise_service.schemas import Problem
from counterpoise_service.settings import Settings

SHARE_OF_MACHINE = 0.8
# Under versions 2 and 1 of control groups.
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_cap(settings: Settings) -> int:
    total = psutil.virtual_memory().total
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            total = min(total, int(Path(path).read_text()))
    return settings.max_job_memory_bytes or int(total * SHARE_OF_MACHINE)


def out_of_memory(cap: int) -> Problem:
    detail = (
        f"The job needs more than its {cap:,} bytes of memory. Use fewer rows or columns, or "
        "raise COUNTERPOISE_MAX_JOB_MEMORY_BYTES on the server."
    )
    return problem(507, "out-of-memory", "Out of memory", detail)


def be_first_to_go() -> None:
    """Should the machine run out all the same, Linux then kills this process, not the server."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
