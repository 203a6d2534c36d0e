"""PostgreSQL's host stops answering: a firewall drops its packets, in a private network."""

import subprocess
import time

from benchmarks.harness import timed
from benchmarks.reliability.common import serve_model, table
from tests.fixtures.postgresql import running_postgresql
from tests.fixtures.server import checked, running_server

RULES = """table ip outage {{ chain input {{ type filter hook input priority 0;
    tcp dport {0} drop; tcp sport {0} drop; }}; }}"""
MOST_SECONDS = 60


def run(store):
    """Cut a server off from PostgreSQL. Run it as root, under `unshare --net`."""
    links_up = subprocess.check_output(["ip", "link", "show", "up"])
    assert not links_up, "This changes the firewall, so it runs only in a new network namespace."
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with (
        running_postgresql() as postgresql,
        running_server(**store | {"database_url": postgresql.new_database()}) as server,
    ):
        http, on_table = server.http, serve_model(server)
        rows = {"rows": table(3).to_dicts()}
        before = checked(http.post("/v1/models/m/predict", json=rows))

        subprocess.run(["nft", "-f", "-"], input=RULES.format(postgresql.port).encode(), check=True)
        seconds, reply = timed(lambda: http.get("/v1/datasets", timeout=MOST_SECONDS))
        print(f"A request that needs the database: {reply.status_code} after {seconds:.0f} s")
        assert reply.status_code == 503
        assert checked(http.post("/v1/models/m/predict", json=rows)) == before
        seconds, ready = timed(lambda: checked(http.get("/ready")))
        print(f"Predictions go on, and /ready says {ready} in {seconds * 1000:.0f} ms")

        subprocess.run(["nft", "delete", "table", "ip", "outage"], check=True)
        start = time.monotonic()
        server.run("resamplings", **on_table)
        while checked(http.get("/ready"))["status"] != "ok":
            assert time.monotonic() - start < MOST_SECONDS
            time.sleep(0.1)
        print(f"A job has run and /ready is ok {time.monotonic() - start:.0f} s after its return")
