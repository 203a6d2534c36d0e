"""Durable score-and-record, beside MLServer merely scoring ready-made features."""

import uuid

import polars as pl

from benchmarks.harness import print_row
from benchmarks.serving import cases, peers
from benchmarks.serving.load import wrk
from benchmarks.streams.cards import start_stream
from benchmarks.streams.load import events_a_second, single_events
from tests.fixtures.server import running_server

CONNECTIONS, SECONDS, N_BULK = 64, 5, 60_000


def run(cards, store, given):
    print_row("Load", "Events/s", "p99, ms")
    if given.mlserver:
        body = cases.tensor_body(pl.read_parquet(cards.folder / "features.parquet").fill_nan(0))
        with peers.mlserver(given.mlserver, [cards.folder]) as url:
            for seconds in (1, SECONDS):
                load = wrk(f"{url}/v2/models/fraud/infer", body, CONNECTIONS, seconds)
        print_row("MLServer, single rows", f"{load.rate:,.0f}", f"{load.p99_ms:.1f}")
    with running_server(**store) as server:
        cards.install(server)
        start_stream(server, "cards", cards.past)
        events = cards.later
        random_ids = pl.Series("ref", [uuid.uuid4().hex for _ in range(N_BULK)])
        bulk = {
            "1,000 a request, ids in order": events[:N_BULK],
            "1,000 a request, random ids": events[N_BULK : 2 * N_BULK].with_columns(random_ids),
        }
        for name, some in bulk.items():
            print_row(name, f"{events_a_second(server, 'cards', some):,.0f}", "")
        single_events(server, "cards", CONNECTIONS, 1)
        for name, is_ordered in (("ids in order", True), ("random ids", False)):
            full = single_events(server, "cards", CONNECTIONS, SECONDS, 0, is_ordered)
            print_row(f"Single events, {name}", f"{full.rate:,.0f}", f"{full.p99_ms:.1f}")
            # A connection's round is its pause and its wait for the answer.
            pause_ms = 2000 * CONNECTIONS / full.rate - full.median_ms / 2
            half = single_events(server, "cards", CONNECTIONS, SECONDS, pause_ms, is_ordered)
            print_row("At half that load", f"{half.rate:,.0f}", f"{half.p99_ms:.1f}")
