"""Latency, memory and restart as a stream grows. The log is repeated, so its pace stays."""

import time
from datetime import timedelta

import polars as pl
import psutil

from benchmarks.harness import print_row
from benchmarks.streams.cards import PREDICT, as_rows, parquet, start_stream
from benchmarks.streams.load import single_events
from tests.fixtures.server import checked, running_server

SECONDS = 4


def run(cards, store, given):
    with running_server(**store) as server:
        cards.install(server)
        for size in given.sizes:
            _fill(server, cards, f"log-{size}", size)
    print_row(
        "Stored events",
        "Start to first answer, s",
        "Median, ms",
        "p99, ms",
        "Events/s at 64",
        "Memory, MiB",
    )
    for size in given.sizes:
        name, start = f"log-{size}", time.perf_counter()
        with running_server(**store) as server:
            stream = checked(server.http.get(f"/v1/streams/{name}"))
            event = as_rows(cards.later[:1])[0] | {
                "ref": str(time.time_ns()),
                "time": stream["newest"],
            }
            checked(server.http.post(f"{PREDICT}?stream={name}", json=[event]))
            ready = time.perf_counter() - start
            # The first round of upkeep looks over the whole stream.
            single_events(server, name, 1, 2)
            alone, many = (single_events(server, name, n, SECONDS) for n in (1, 64))
            memory = psutil.Process(server.process.pid).memory_info().rss / 2**20
        figures = (f"{value:.1f}" for value in (ready, alone.median_ms, alone.p99_ms))
        print_row(f"{stream['n_events']:,}", *figures, f"{many.rate:,.0f}", f"{memory:,.0f}")


def _fill(server, cards, name, size):
    log = cards.log
    length = timedelta(days=(log["time"].max() - log["time"].min()).days + 1)
    if server.http.get(f"/v1/streams/{name}").status_code == 404:
        start_stream(server, name, log.head(size))
    while (n_stored := checked(server.http.get(f"/v1/streams/{name}"))["n_events"]) < size:
        turn, offset = divmod(n_stored, len(log))
        events = log.slice(offset, min(size - n_stored, 200_000)).with_columns(
            pl.format("{}-{}", pl.lit(turn), "ref").alias("ref"), pl.col("time") + turn * length
        )
        checked(server.http.post(f"/v1/streams/{name}/events", content=parquet(events)))
