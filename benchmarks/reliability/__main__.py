"""Run one check on a new store. It prints what it saw, and fails if a promise is broken."""

import argparse
import signal
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.reliability import disk, fuzz, heavy, kills, outage, sizes, soak
from tests.fixtures.postgresql import running_postgresql

CHECKS = {
    "kills": (kills.run, {"kills": 100, "minutes": 60}),
    "soak": (soak.run, {"clients": 64, "seconds": 600}),
    "fuzz": (fuzz.run, {"requests": 10_000}),
    "disk": (disk.run, {}),
    "upload": (sizes.upload, {"megabytes": 2000}),
    "training": (sizes.training, {"rows": 5_000_000}),
    "cache": (sizes.cache, {"models": 30}),
    "heavy": (heavy.run, {}),
    "outage": (outage.run, {}),
    "limits": (sizes.limits, {}),
}

parser = argparse.ArgumentParser(prog="python -m benchmarks.reliability", description=__doc__)
checks = parser.add_subparsers(dest="check", required=True)
for name, (run, defaults) in CHECKS.items():
    check = checks.add_parser(name, help=run.__doc__)
    check.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    check.add_argument("--folder", required=name == "disk", help="Where the store goes.")
    for option, default in defaults.items():
        check.add_argument(f"--{option}", type=int, default=default)
options = vars(parser.parse_args())

# Leave through the `with` blocks, so that no server outlives the run.
signal.signal(signal.SIGTERM, signal.default_int_handler)
with ExitStack() as stack:
    parent = options.pop("folder")
    store = {"data_dir": Path(stack.enter_context(tempfile.TemporaryDirectory(dir=parent)))}
    if options.pop("database") == "postgresql":
        store["database_url"] = stack.enter_context(running_postgresql(parent)).new_database()
    CHECKS[options.pop("check")][0](store | {"warm_up": False}, **options)
