"""What a whole process pays for resampling: peak memory, and the first call. Linux only.

uv run python -m benchmarks.resampling.process memory [--rows N] [--methods a,b]
uv run python -m benchmarks.resampling.process first-call
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import print_row
from tests.fixtures.tables import rare_table

MEMORY = """
import re, sys, numpy as np
from counterpoise import sampling
X, y = np.load(sys.argv[1]).values()
new_X, new_y = getattr(sampling, sys.argv[2])(random_state=0).fit_resample(X, y)
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024
print(peak, X.nbytes + y.nbytes + new_X.nbytes + new_y.nbytes)
"""
FIRST_CALL = """
import sys, time, numpy as np
X, y = np.load(sys.argv[1]).values()
start = time.process_time()
from {module} import SMOTE
imported = time.process_time()
SMOTE().fit_resample(X, y)
print(imported - start, time.process_time() - imported)
"""


def run(program, *arguments, **environment):
    command = [sys.executable, "-c", program, *arguments]
    return map(float, subprocess.check_output(command, env=os.environ | environment).split())


def memory(table, n_rows, methods):
    """The 30 columns mix 3 hidden ones. That shortens the searches, and not what they allocate."""
    hidden, y = rare_table(n_rows, 3)
    np.savez(table, X=hidden @ np.random.default_rng(0).normal(size=(3, 30)), y=y)
    print_row("Sampler", "Peak of the process (MB)", "Input and output (MB)", "Ratio")
    for name in methods:
        peak, data = run(MEMORY, table, name)
        print_row(name, round(peak / 1e6), round(data / 1e6), f"{peak / data:.1f}")


def first_call(table):
    X, y = rare_table(100_000)
    np.savez(table, X=X, y=y)
    print_row("SMOTE in a new process", "Import (processor s)", "First call (processor s)")
    for case, module in [
        ("Counterpoise, once after installing", "counterpoise.sampling"),
        ("Counterpoise", "counterpoise.sampling"),
        ("imbalanced-learn", "imblearn.over_sampling"),
    ]:
        program = FIRST_CALL.format(module=module)
        print_row(case, *run(program, table, NUMBA_CACHE_DIR=str(table.parent)))


def class_samplers():
    from counterpoise import catalogue

    found = [m for m in catalogue.methods() if m.kind == "resampler"]
    return [m.estimator.__name__ for m in found if "classification" in m.tasks]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["memory", "first-call"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--methods", help="class names; all by default")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.npz"
        if args.measure == "memory":
            memory(table, args.rows, args.methods.split(",") if args.methods else class_samplers())
        else:
            first_call(table)


if __name__ == "__main__":
    main()
