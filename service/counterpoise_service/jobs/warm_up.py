"""Work on a small made-up table, which imports and compiles what real work needs.

An idle child does a job of each kind. The package's build runs this module, which does more.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

import numpy as np
import orjson
import polars as pl

import counterpoise
from counterpoise.tables import Column, as_table
from counterpoise.types import Progress, no_progress
from counterpoise_service.jobs.kinds import KINDS, module_of

N_ROWS = 240
BOOSTER = {"learner": {"name": "category_boosting"}}
# Each process does its own imports, and some compile the same kernel.
MAX_PROCESSES = 4


def warm_up(kind: str, progress: Progress = no_progress) -> None:
    if hasattr(module := module_of(kind), "warm_up"):
        module.warm_up(as_table(_made_up_rows()), progress)


def warm_up_neighbors() -> None:
    from counterpoise.neighbors import compile_search

    compile_search()


def compile_kernels() -> None:
    from joblib import cpu_count

    with ProcessPoolExecutor(min(MAX_PROCESSES, cpu_count()), get_context("spawn")) as pool:
        for step in [pool.submit(step) for step in build_steps()]:
            step.result()


def build_steps() -> list[Callable[[], None]]:
    """Work that uses every kernel of the default settings, the longest first."""
    return [
        _warm_up_history,
        partial(_train_and_score, _made_up_rows(), "target"),
        *(partial(warm_up, kind) for kind in KINDS if kind != "model"),
        warm_up_neighbors,
        _warm_up_text,
        partial(_train_and_score, _made_up_rows(), "x0", pipeline=BOOSTER),
        _warm_up_parsing,
    ]


def _train_and_score(rows: pl.DataFrame, target: str, **settings: Any) -> None:
    trained = counterpoise.train(rows, target, **settings).model
    model = trained.from_bytes(trained.to_bytes())
    model.answer(rows)
    model.reasons(rows.head(1))


def _warm_up_history() -> None:
    number = pl.int_range(N_ROWS)
    log = _made_up_rows().with_columns(day=number.cast(pl.Date), card=number % 70)
    history = {"entities": ["card"], "label_delay": 1}
    _train_and_score(log, "target", time="day", history=history, pipeline=BOOSTER)


def _warm_up_text() -> None:
    notes = [f"parcel {at} of w{at % 12} came late to w{at % 7}" for at in range(N_ROWS)]
    rows = _made_up_rows().with_columns(note=pl.Series(notes))
    _train_and_score(rows, "target", learners=["gradient_boosting", "embedding_network"])


def _warm_up_parsing() -> None:
    from counterpoise_service.predictions.json_numbers import list_as_array
    from counterpoise_service.predictions.parsing import LONG_BYTES, parse_json

    list_as_array(b"[0]", 1)
    body = orjson.dumps([{"x": 0}] * LONG_BYTES)
    for columns in ([], [Column(name="x", type="number")]):
        parse_json(body, columns=columns)


def _made_up_rows() -> pl.DataFrame:
    """Numbers and categories, with the rare class in the column `target`."""
    rng = np.random.default_rng(0)
    is_rare = np.arange(N_ROWS) % 6 == 0
    numbers = {f"x{i}": rng.normal(size=N_ROWS) + is_rare for i in range(3)}
    colours = rng.choice(["red", "green", "blue"], N_ROWS)
    shops = [f"shop {at % 40}" for at in range(N_ROWS)]
    return pl.DataFrame({**numbers, "colour": colours, "shop": shops, "target": is_rare})


if __name__ == "__main__":
    compile_kernels()
