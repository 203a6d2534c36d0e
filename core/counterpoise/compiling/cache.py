"""Compiled kernels on disk. The cache only saves time: whatever fails here, a kernel is compiled.

A file is named after all that its code depends on, so releases and processes can share a folder.
"""

import hashlib
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba

from counterpoise.compiling.fingerprint import fingerprint
from counterpoise.compiling.internals import from_bytes, processor_of, to_bytes

DIGEST_BYTES = 32
# Filled by hatch_build.py, for machines like the one that built the package.
PREBUILT = Path(__file__).with_name("prebuilt")


class KernelCache:
    """Takes the place of Numba's cache in one kernel."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel

    @property
    def cache_path(self) -> str:
        return str(cache_folders()[0])

    def load_overload(self, signature: Any, context: Any) -> Any:
        name = self._file_name(signature)
        for folder in [PREBUILT, *cache_folders()]:
            with suppress(Exception):
                stored = (folder / name).read_bytes()
                digest, content = stored[:DIGEST_BYTES], stored[DIGEST_BYTES:]
                if digest == hashlib.sha256(content).digest():
                    return from_bytes(content, context)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if (content := to_bytes(compiled)) is None:
            return
        for folder in cache_folders():
            with suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=folder) as unfinished:
                    (path := Path(unfinished, "kernel")).write_bytes(
                        hashlib.sha256(content).digest() + content
                    )
                    path.replace(folder / self._file_name(signature))
                return

    def _file_name(self, signature: Any) -> str:
        # No kernel holds code of NumPy's, and a build may get a later one than its installation.
        versions = sys.version_info[:3], numba.__version__, llvmlite.__version__
        options = numba.config.BOUNDSCHECK, str(numba.config.OPT)
        processor = processor_of(self._kernel.targetctx)
        text = fingerprint(self._kernel, signature, versions, options, processor)
        return f"{self._kernel.__name__}-{hashlib.sha256(text.encode()).hexdigest()[:32]}.kernel"


def cache_folders() -> list[Path]:
    """`NUMBA_CACHE_DIR`, or else the user's cache and then the installation itself."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR)]
    folders = [Path(__file__).with_name("__pycache__")]
    # A container's user may have no home.
    with suppress(RuntimeError):
        users = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        folders.insert(0, users / "counterpoise" / "kernels")
    return folders
