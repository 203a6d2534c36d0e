"""How fast history features are, beside the same features written in Polars.

python -m benchmarks.history.speed [polars | sizes | live | peers]

`peers` times Counterpoise on the log that `benchmarks.history.peers` times other tools on.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from polars import col

from benchmarks.harness import print_row, timed
from benchmarks.history.logs import PEER_SIZES, generated
from counterpoise.history import Definition, Feature, Span, State
from counterpoise.history.definition import Number
from counterpoise.tables import Column

ENTITIES, WINDOWS, DELAY = ["card", "terminal"], [1, 7, 30], 7


def definition_of(windows=WINDOWS):
    """For each entity and window: the rows, their mean amount, and the share of known fraud."""
    kinds = [("count", None, None), ("mean", "amount", None), ("mean", "target", 1)]
    return Definition(
        time=Column(name="time", type="datetime"),
        ticks_a_unit=86_400e6,
        entities=[Column(name=name, type="integer") for name in ENTITIES],
        numbers=[Number(column=Column(name="amount", type="number"), center=0, spread=128)],
        target=Number(column=Column(name="target", type="integer")),
        classes=[0, 1],
        label_delay=DELAY,
        features=[
            Feature(
                statistic=statistic,
                by=(entity,),
                span=Span(window=window),
                number=number,
                label=label,
            )
            for entity in ENTITIES
            for window in windows
            for statistic, number, label in kinds
        ],
    )


def backtest(frame, definition):
    events = definition.read(frame)
    return State(definition, events).features(events).values


def polars_over(frame):
    """Rolling expressions within each entity. Labels are the difference of two windows."""

    def total(name, days, closed):
        return col(name).rolling_sum_by("time", f"{days}d", closed=closed).fill_null(0)

    features = []
    for entity in ENTITIES:
        for days in WINDOWS:
            count = total("one", days, "left")
            known, frauds = (
                total(n, days + DELAY, "right") - total(n, DELAY, "right")
                for n in ("one", "target")
            )
            own = [count, total("amount", days, "left") / count, frauds / known]
            features += [each.over(entity) for each in own]
    named = [each.alias(str(at)) for at, each in enumerate(features)]
    return frame.lazy().with_columns(one=pl.repeat(1, pl.len())).select(named).collect().to_numpy()


def polars_groups(frame):
    """`rolling` on rows sorted by entity, which are then put back in their order."""
    columns = []
    for entity in ENTITIES:
        rows = frame.with_row_index().sort(entity, maintain_order=True)
        places = rows["index"].arg_sort()
        for days in WINDOWS:
            recent = rows.rolling("time", period=f"{days}d", closed="left", group_by=entity)
            due = rows.rolling(
                "time", period=f"{days}d", offset=f"-{days + DELAY}d", group_by=entity
            )
            found = [
                *recent.agg(pl.len(), pl.mean("amount"))[:, 2:],
                due.agg(pl.mean("target"))[:, 2],
            ]
            columns += [each.gather(places).cast(pl.Float64) for each in found]
    return pl.DataFrame({str(at): each for at, each in enumerate(columns)}).to_numpy()


def against_polars():
    print_row("Rows", "Cards", "Counterpoise, s", "Polars over", "Polars rolling", "Ratio")
    for n_rows, n_cards in [(10_000, 100), (600_000, 5_000), (1_000_000, 100_000)]:
        frame, repeats = generated(n_rows, n_cards), 4
        ours, values = timed(partial(backtest, frame, definition_of()), repeats)
        theirs = []
        for method in (polars_over, polars_groups):
            seconds, expected = timed(partial(method, frame), repeats)
            np.testing.assert_allclose(values, expected, rtol=1e-5, atol=1e-3)
            theirs.append(seconds)
        print_row(f"{n_rows:,}", f"{n_cards:,}", ours, *theirs, f"{min(theirs) / ours:.1f}")


def kilobytes(field):
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def one_size(n_rows):
    frame = generated(n_rows, n_rows // 10, busiest_share=0.1)
    before = kilobytes("VmRSS")
    seconds, _ = timed(lambda: len(backtest(frame, definition_of())), 2)
    added = kilobytes("VmHWM") - before
    print_row(f"{n_rows:,}", f"{n_rows // 10:,}", seconds, f"{added / 1024:,.0f}")


def sizes():
    print_row("Rows", "Cards", "Seconds", "Added peak memory, MB")
    for n_rows in (1_000_000, 10_000_000):
        subprocess.run([sys.executable, "-m", __spec__.name, str(n_rows)], check=True)


def live():
    """One new row at a time, a tenth of them of the busiest card."""
    print_row("Rows held", "Read, µs", "Add, µs", "Features, µs")
    definition, n_new = definition_of(), 2_000
    for n_rows in (10_000, 2_000_000):
        frame = generated(n_rows + n_new, n_rows // 10, busiest_share=0.1)
        state = State(definition, definition.read(frame[:n_rows]))
        rows = frame[n_rows:].with_columns(col("time").dt.to_string("%FT%T%.6f")).to_dicts()
        steps = []
        for row in rows:
            reading, event = timed(partial(definition.read, [row]))
            steps.append(
                [reading, *(timed(partial(step, event))[0] for step in (state.add, state.features))]
            )
        print_row(f"{n_rows:,}", *(f"{median:.0f}" for median in np.median(steps, axis=0) * 1e6))


def as_peers():
    for tool, size in PEER_SIZES.items():
        frame = generated(*size)
        seconds, _ = timed(partial(backtest, frame, definition_of([7])), 3)
        print_row(f"On the log of {tool}", f"{size[0]:,} rows", f"{seconds:.4f} s")


if __name__ == "__main__":
    backtest(generated(100, 10), definition_of())
    parts = {"polars": against_polars, "sizes": sizes, "live": live, "peers": as_peers}
    for name in sys.argv[1:] or parts:
        one_size(int(name)) if name.isdigit() else parts[name]()
