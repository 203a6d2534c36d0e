"""Prometheus metrics. Every label has a bounded set of values, whatever callers send."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from threading import Lock

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

MAX_MODELS = 200
SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

_REQUESTS = Histogram(
    "counterpoise_request_seconds",
    "The time from a request's headers to the end of its reply.",
    ["method", "route", "status"],
    buckets=SECONDS,
)
_ROWS = Counter("counterpoise_scored_rows", "Rows scored online.", ["project", "model"])
_FLAGGED = Counter("counterpoise_flagged_rows", "Those that were flagged.", ["project", "model"])
_by_model: dict[tuple[str, str], tuple[Counter, Counter]] = {}
_adding = Lock()


@cache
def request_timer(method: str, route: str, status: int) -> Histogram:
    return _REQUESTS.labels(method, route, status)


def count_rows(project: str, model: str, n_rows: int, n_flagged: int) -> None:
    if (counters := _by_model.get(key := (project, model))) is None:
        with _adding:
            key = key if len(_by_model) < MAX_MODELS else (project, "(other)")
            counters = _by_model[key] = _ROWS.labels(*key), _FLAGGED.labels(*key)
    counters[0].inc(n_rows)
    if n_flagged:
        counters[1].inc(n_flagged)


def exposition(project: str, gauges: Iterable[Metric]) -> bytes:
    """What all the server's processes have counted that the project may see, then `gauges`."""
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    families = list(registry.collect())
    for family in families:
        family.samples = [s for s in family.samples if s.labels.get("project") in (None, project)]
    return generate_latest(_Collected([*families, *gauges]))


def gauge(
    name: str, meaning: str, labels: list[str], samples: Iterable[tuple[list[str], float]]
) -> Metric:
    """A figure that is measured on request. A sample is its labels' values and its own."""
    family = GaugeMetricFamily(f"counterpoise_{name}", meaning, labels=labels)
    for values, value in samples:
        family.add_metric(values, value)
    return family


@dataclass
class _Collected(Collector):
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families
