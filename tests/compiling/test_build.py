"""A new kernel needs a step in `build_steps`, or else its first user waits while it compiles."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Kernels of XCS and UCS, and of streams, which no search or command uses by default.
LEFT_TO_FIRST_USE = {
    "counterpoise.learners.evolved.evolution.evolve",
    "counterpoise.scoring.predictors.levels._levels",
    "counterpoise.scoring.predictors.population._vote",
    "counterpoise.history.numbering._find",
    "counterpoise.history.timelines.relabel",
}
PRINT_UNUSED = """
import pkgutil, sys
from counterpoise_service.jobs.warm_up import build_steps

for step in build_steps():
    step()
print(*(name for name in sys.argv[1:] if not pkgutil.resolve_name(name).signatures))
"""


def test_the_build_compiles_every_kernel_that_defaults_use():
    kernels = [
        ".".join([*file.relative_to(folder).with_suffix("").parts, name])
        for folder in (ROOT / "core", ROOT / "service")
        for file in folder.rglob("*.py")
        for name in re.findall(r"^@\w*kernel\ndef (\w+)", file.read_text(), re.MULTILINE)
    ]

    unused = subprocess.check_output([sys.executable, "-c", PRINT_UNUSED, *kernels], text=True)

    assert set(unused.split()) == LEFT_TO_FIRST_USE
