"""How much memory this process can have."""

from contextlib import suppress
from pathlib import Path

# Under versions 2 and 1 of control groups.
CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
SHARE_OF_MACHINE = 0.8
# What a process holds before it has read a row.
LIBRARY_BYTES = 500_000_000


def usable_memory() -> int:
    """The bytes that work may take: most of the machine's, or of its container's."""
    import psutil

    total = psutil.virtual_memory().total
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            total = min(total, int(Path(path).read_text()))
    return int(total * SHARE_OF_MACHINE)
