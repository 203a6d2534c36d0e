"""Compiles the kernels when the package is built, so that its first use need not.

They suit machines with the builder's processor, Python and Numba. Any other compiles its own on
first use, as it does if this fails or `HATCH_BUILD_NO_HOOKS=1` skips it.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SOURCES = ("core", "service", "migrations")
PREBUILT = "counterpoise/compiling/prebuilt"


class CompileKernels(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        if version == "editable":
            # Installers write bytecode only for the files that they copy.
            for name in SOURCES:
                compileall.compile_dir(root / name, quiet=1)
        else:
            # From a copy, so that the wheel gets no kernel of an earlier build.
            self.copy = tempfile.TemporaryDirectory()
            root, ignored = Path(self.copy.name), shutil.ignore_patterns("prebuilt")
            for name in SOURCES:
                shutil.copytree(Path(self.root, name), root / name, ignore=ignored)
            build_data["force_include"][str(root / "core" / PREBUILT)] = PREBUILT
        try:
            with described(self.metadata.version) as metadata:
                compile_kernels(root, metadata)
        except (OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(f"Some kernels will be compiled on first use. {error}")


@contextmanager
def described(version):
    """A folder for Python's path. A model records the package's version, installed or not."""
    with tempfile.TemporaryDirectory() as folder:
        (entry := Path(folder, f"counterpoise-{version}.dist-info")).mkdir()
        (entry / "METADATA").write_text(f"Name: counterpoise\nVersion: {version}\n")
        yield folder


def compile_kernels(root, metadata):
    (folder := root / "core" / PREBUILT).mkdir(exist_ok=True)
    paths = [*(str(root / name) for name in SOURCES), metadata, os.getenv("PYTHONPATH")]
    variables = {
        "NUMBA_CACHE_DIR": str(folder),
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        # Its processes share their imports' bytecode.
        "PYTHONDONTWRITEBYTECODE": "",
    }
    command = [sys.executable, "-Pm", "counterpoise_service.jobs.warm_up"]
    subprocess.run(command, env=os.environ | variables, check=True)
