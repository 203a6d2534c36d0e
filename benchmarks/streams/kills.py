"""Kill servers, and PostgreSQL, at random while clients send events and labels and retry them.

One stream has ids, and the other relies on `Idempotency-Key`. Whatever was acknowledged must be
stored once, with the label that was acknowledged last and the answer that was given.
"""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event, Lock

import httpx
import polars as pl

from benchmarks.harness import print_row
from benchmarks.streams.cards import PREDICT, as_rows, start_stream, stored_events
from benchmarks.streams.forking import forked_server
from tests.fixtures.server import checked

N_CLIENTS, DATABASE_SHARE = 6, 0.1


class Clients:
    """They pause between kills, so that each kill meets requests in flight."""

    def __init__(self, events):
        self.url, self.is_sending, self.is_done = None, Event(), False
        self.scores, self.labels = {"ids": {}, "keys": {}}, {}
        self.n_answered = self.n_cut_off = 0
        self._lock = Lock()
        self._events = (row | {"ref": f"n{n}"} for n, row in enumerate(itertools.cycle(events)))

    def work(self, seed):
        rng = random.Random(seed)
        with httpx.Client(timeout=120, trust_env=False) as http:
            while not self.is_done:
                with self._lock:
                    rows = list(itertools.islice(self._events, rng.choice((1, 1, 5, 50))))
                stream, refs = rng.choice(("ids", "keys")), [row["ref"] for row in rows]
                headers = {"Idempotency-Key": refs[0]} if stream == "keys" else {}
                request = (http, f"{PREDICT}?stream={stream}", rows, headers)
                answer = self._send(*request)
                self.scores[stream] |= zip(refs, answer["probabilities"]["1"], strict=True)
                if rng.random() < 0.2:
                    assert self._send(*request) == answer
                for _ in range(rng.randrange(3) if stream == "ids" else 0):
                    label = {"ref": refs[0], "target": rng.randrange(2)}
                    self._send(http, "/v1/streams/ids/events", [label], {})
                    self.labels[refs[0]] = label["target"]

    def _send(self, http, path, rows, headers):
        while True:
            self.is_sending.wait()
            try:
                reply = http.post(self.url + path, json={"rows": rows}, headers=headers)
                if reply.status_code != 503:
                    self.n_answered += path.startswith(PREDICT)
                    return checked(reply)
            except httpx.ConnectError:
                continue
            except httpx.TransportError:
                pass
            self.n_cut_off += 1
            time.sleep(0.05)


def run(cards, store, given):
    rng, cards = random.Random(0), cards.shortened()
    past, n_kills, deadline = cards.past, 0, time.monotonic() + 60 * given.minutes
    clients, n_database = Clients(as_rows(cards.later.drop("target"))), 0
    with ThreadPoolExecutor(N_CLIENTS) as pool, ExitStack() as serving:
        server = serving.enter_context(forked_server(**store))
        cards.install(server)
        start_stream(server, "ids", past)
        start_stream(server, "keys", past, id=None)
        working = [pool.submit(clients.work, seed) for seed in range(N_CLIENTS)]
        try:
            while n_kills < given.kills and time.monotonic() < deadline:
                n_kills += 1
                clients.url, enough = server.url, clients.n_answered + 10
                clients.is_sending.set()
                while clients.n_answered < enough and not any(one.done() for one in working):
                    time.sleep(0.01)
                # Past a second, a kill may also meet the merging of segments.
                time.sleep(rng.uniform(0, 0.1) if rng.random() < 0.8 else rng.uniform(0.5, 1.5))
                clients.is_sending.clear()
                if given.postgresql and rng.random() < DATABASE_SHARE:
                    given.postgresql.crash()
                    given.postgresql.start()
                    n_database += 1
                else:
                    serving.close()
                    server = serving.enter_context(forked_server(**store))
        finally:
            clients.url, clients.is_done = server.url, True
            clients.is_sending.set()
        for client in working:
            client.result()
        stored = {name: stored_events(server, name)[len(past) :] for name in clients.scores}
    print(f"{n_kills} kills, {n_database} of the database; {clients.n_cut_off} requests cut off")
    print_row(
        "Stream",
        "Acknowledged",
        "Lost",
        "Doubled",
        "Never acknowledged",
        "Other answer",
        "Other label",
    )
    faults = []
    for name, events in stored.items():
        scores, found = clients.scores[name], dict(events.select("ref", "stream:score").rows())
        labels = dict(events.filter(pl.col("target").is_not_null()).select("ref", "target").rows())
        counts = [
            len(scores.keys() - found.keys()),
            len(events) - len(found),
            len(found.keys() - scores.keys()),
            sum(found[ref] != scores[ref] for ref in found.keys() & scores.keys()),
            len(labels.items() ^ (clients.labels if name == "ids" else {}).items()),
        ]
        print_row(name, f"{len(scores):,}", *counts)
        faults += counts
    assert not any(faults)
