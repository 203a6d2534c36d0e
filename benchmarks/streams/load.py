"""Single events from wrk, each with a new id and a later time, and requests of many."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import orjson

from benchmarks.serving.load import wrk
from benchmarks.streams.cards import PREDICT, as_rows
from tests.fixtures.server import checked

EVENTS = """
local n = 0
math.randomseed(%d)
local function part() return math.random(0, 2^31 - 1) end
function request()
  n = n + 1
  return wrk.format(nil, nil, nil, string.format(
    '{"rows":[{"ref":"%%08x%%08x%%08x%%08x","time":"%%s","customer_id":%%d,"terminal_id":%%d,"amount":%%.2f}]}',
    %s, part(), part(), os.date("!%%Y-%%m-%%dT%%H:%%M:%%S", %d + n),
    math.random(0, 4999), math.random(0, 9999), math.random() * 200))
end
"""
PAUSES = "function delay() return math.floor(0.5 - %f * math.log(1 - math.random())) end"


def single_events(server, stream, connections, seconds, pause_ms=0, is_ordered=False):
    """Each connection waits for `pause_ms` on average between its requests."""
    before = checked(server.http.get(f"/v1/streams/{stream}"))
    newest = datetime.fromisoformat(before["newest"]).astimezone(UTC).timestamp()
    id_start = f"{newest:.0f}, n" if is_ordered else "part(), part()"
    script = EVENTS % (uuid.uuid4().int % 2**31, id_start, newest)
    script += PAUSES % pause_ms if pause_ms else ""
    load = wrk(f"{server.url}{PREDICT}?stream={stream}", b"", connections, seconds, script=script)
    n_added = checked(server.http.get(f"/v1/streams/{stream}"))["n_events"] - before["n_events"]
    assert n_added >= 0.95 * load.rate * seconds, "Events were answered and not recorded."
    return load


def events_a_second(server, stream, events, rows_each=1000, connections=2):
    bodies = [orjson.dumps({"rows": as_rows(part)}) for part in events.iter_slices(rows_each)]
    headers = {"content-type": "application/json"}

    def post(body):
        server.http.post(
            f"{PREDICT}?stream={stream}", content=body, headers=headers
        ).raise_for_status()

    post(bodies[0])
    start = time.perf_counter()
    with ThreadPoolExecutor(connections) as pool:
        list(pool.map(post, bodies[1:]))
    return (len(events) - rows_each) / (time.perf_counter() - start)
