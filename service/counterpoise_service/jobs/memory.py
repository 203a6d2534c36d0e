"""How much memory the jobs of one runner may take together."""

from contextlib import suppress
from pathlib import Path

from counterpoise.memory import usable_memory
from counterpoise_service.errors.problems import problem
from counterpoise_service.schemas import Problem
from counterpoise_service.settings import Settings


def memory_cap(settings: Settings) -> int:
    return settings.max_job_memory_bytes or usable_memory()


def out_of_memory(cap: int) -> Problem:
    detail = (
        f"The job needs more than its {cap:,} bytes of memory. Use fewer rows or columns or a "
        "lower `memory_budget_mb`, or raise COUNTERPOISE_MAX_JOB_MEMORY_BYTES on the server."
    )
    return problem(507, "out-of-memory", "Out of memory", detail)


def raise_oom_score() -> None:
    """Should the machine run out all the same, Linux then kills this process, not the server."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
