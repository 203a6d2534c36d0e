"""Each run is a new process, with a kernel whose helper and constant lie in another file."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from counterpoise.compiling import kernel
from sums.parts import scaled

@kernel
def total(x):
    return scaled(x) + 1
"""
PARTS = """
from counterpoise.compiling import helper
FACTOR = {}

@helper
def scaled(x):
    return FACTOR * x
"""
RUN = "from sums.kernels import total; print(total(10), sum(total.stats.cache_hits.values()))"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "sums").mkdir()
    (tmp_path / "sums/kernels.py").write_text(KERNEL)

    def run(parts, cache="cache", before=""):
        """The kernel's result, and whether it came from the cache."""
        (tmp_path / "sums/parts.py").write_text(parts)
        variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        command = [sys.executable, "-Bc", before + RUN]
        said = subprocess.check_output(command, cwd=tmp_path, env=variables).split()
        return int(said[0]), said[1] == b"1"

    return run


def test_cache_serves_a_kernel_only_while_all_that_it_uses_is_unchanged(run, tmp_path):
    assert run(PARTS.format(2)) == (21, False)
    assert run("UNUSED = 1\n" + PARTS.format(2)) == (21, True)
    assert run(PARTS.format(3)) == (31, False)

    for file in (tmp_path / "cache").iterdir():
        file.write_bytes(file.read_bytes()[:-100] + bytes(100))
    assert run(PARTS.format(3)) == (31, False)


def test_kernels_run_where_nothing_can_be_written(run, tmp_path):
    no_room = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100)); "

    assert run(PARTS.format(2), cache="sums/kernels.py/under-a-file") == (21, False)
    assert run(PARTS.format(2), before=no_room) == (21, False)
    assert list((tmp_path / "cache").iterdir()) == []


def test_prebuilt_kernels_serve_whatever_the_cache_folder(run, tmp_path):
    prebuilt = "from counterpoise.compiling import cache; cache.PREBUILT = cache.Path('built'); "

    assert run(PARTS.format(2), cache="built") == (21, False)
    assert run(PARTS.format(2), before=prebuilt) == (21, True)
    assert not (tmp_path / "cache").exists()
