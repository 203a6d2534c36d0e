"""Load from wrk."""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "%s"
wrk.body = io.open("%s", "rb"):read("*a")
function done(summary, latency)
  local e = summary.errors
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
        latency.max / 1e3, latency:percentile(50) / 1e3,
        e.status + e.timeout + e.read + e.write + e.connect)
end
"""


class Load(NamedTuple):
    rate: float
    p99_ms: float
    max_ms: float
    median_ms: float


def wrk(url, body, connections, seconds, media_type="application/json", script=""):
    """`script` is more Lua, such as a function that makes each request."""
    with tempfile.TemporaryDirectory() as name:
        (file := Path(name, "body")).write_bytes(body)
        (lua := Path(name, "post.lua")).write_text(SCRIPT % (media_type, file) + script)
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", lua]
        done = subprocess.run(["wrk", *options, url], capture_output=True, text=True, check=True)
    *figures, n_errors = map(float, done.stdout.splitlines()[-1].split())
    if n_errors:
        raise RuntimeError(done.stdout)
    return Load(*figures)
