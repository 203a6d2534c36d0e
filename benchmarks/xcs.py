"""XCS against xcsf, at equal population and accuracy.

Run with `uv run --with xcsf==1.5.0 python -m benchmarks.xcs DATA`.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
import xcsf
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import MinMaxScaler

from benchmarks.harness import print_row, timed
from benchmarks.reproductions.multiplexer import SIZE, multiplexer
from counterpoise.learners import XCSClassifier

SEEDS = range(2)
STEPS = (2500, 5000, 10_000, 20_000, 40_000, 80_000, 160_000, 320_000)
REAL_TABLES = ("vowel0", "wilt", "spectf")
REAL_SIZE, REAL_STEPS = 2000, 20_000
# xcsf's names for the settings that XCSClassifier uses, with rewards of 1 instead of 1,000.
SHARED = {
    "pop_init": False,
    "e0": 0.001,
    "beta": 0.2,
    "theta_sub": 200,
    "perf_trials": 1000,
    "ea": {"select_type": "tournament", "select_size": 0.4, "theta_ea": 25, "subsumption": True},
    "prediction": {"type": "constant"},
}


def peer_on_bits(X, y, steps, seed):
    """xcsf runs XCS proper, with a class as each rule's action, only one step to a call."""
    rng = np.random.default_rng(seed)
    rows, actions = rng.integers(len(y), size=steps), rng.integers(2, size=steps)
    trials = list(
        zip(X[rows], actions.tolist(), (y[rows] == actions).astype(float).tolist(), strict=True)
    )
    peer = xcsf.XCS(
        x_dim=X.shape[1],
        y_dim=1,
        n_actions=2,
        pop_size=SIZE,
        omp_num_threads=1,
        random_state=seed,
        action={"type": "integer"},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": 0.6}},
        **SHARED,
    )
    seconds, _ = timed(lambda: [peer.fit(*trial) for trial in trials])
    return seconds, np.mean(peer.predict(X).argmax(axis=1) == y)


def ours_on_bits(X, y, steps, seed):
    learner = XCSClassifier(mode="standard", size=SIZE, steps=steps, random_state=seed)
    return timed(lambda: learner.fit(X, y))[0], learner.score(X, y)


def mean_run(run, *arguments):
    return np.mean([run(*arguments, seed) for seed in SEEDS], axis=0)


def first_to_reach(accuracy, run, *arguments):
    """The steps, seconds and accuracy of the shortest run that is as accurate, or the longest."""
    for steps in STEPS:
        seconds, reached = mean_run(run, *arguments, steps)
        if reached >= accuracy:
            break
    return steps, seconds, reached


def peer_on_numbers(split, kind, threads, seed):
    X, X_test, y, y_test = split
    peer = xcsf.XCS(
        x_dim=X.shape[1],
        y_dim=2,
        n_actions=1,
        pop_size=REAL_SIZE,
        max_trials=REAL_STEPS,
        omp_num_threads=threads,
        random_state=seed,
        condition={"type": kind, "args": {"min": 0.0, "max": 1.0, "spread_min": 0.3}},
        **SHARED,
    )
    seconds, _ = timed(lambda: peer.fit(X, np.eye(2)[y], verbose=False))
    return seconds, balanced_accuracy_score(y_test, peer.predict(X_test).argmax(axis=1))


def ours_on_numbers(split, steps, seed):
    X, X_test, y, y_test = split
    learner = XCSClassifier(size=REAL_SIZE, steps=steps, random_state=seed)
    return timed(lambda: learner.fit(X, y))[0], balanced_accuracy_score(
        y_test, learner.predict(X_test)
    )


def halves(path):
    frame = pl.read_parquet(path)
    X, y = MinMaxScaler().fit_transform(frame.drop("target").to_numpy()), frame["target"].to_numpy()
    return train_test_split(np.ascontiguousarray(X), y, test_size=0.5, stratify=y, random_state=0)


def print_side_by_side(name, peer, ours):
    cells = [cell for steps, *rest in (peer, ours) for cell in (f"{steps:,}", *rest)]
    print_row(name, *cells, f"{peer[1] / ours[1]:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds binary/")
    folder = parser.parse_args().data / "binary"
    X, y = multiplexer()
    print(f"First fit in this process: {ours_on_bits(X, y, 100, 0)[0]:.2f} s")
    print_row("Problem", "xcsf steps", "s", "Accuracy", "Our steps", "s", "Accuracy", "Speed-up")
    runs = (peer_on_bits, ours_on_bits)
    print_side_by_side(
        "Multiplexer, until solved", *(first_to_reach(1.0, run, X, y) for run in runs)
    )
    print_side_by_side(
        "Multiplexer, equal steps", *((50_000, *mean_run(run, X, y, 50_000)) for run in runs)
    )
    for name in REAL_TABLES:
        split = halves(folder / f"{name}.parquet")
        # The peer gets the better of its two kinds of interval, and of one or two threads.
        kinds = ("hyperrectangle_csr", "hyperrectangle_ubr")
        tried = {kind: mean_run(peer_on_numbers, split, kind, 2) for kind in kinds}
        kind = max(kinds, key=lambda kind: tried[kind][1])
        seconds = min(tried[kind][0], peer_on_numbers(split, kind, 1, 0)[0])
        accuracy = tried[kind][1]
        peer = (REAL_STEPS, seconds, accuracy)
        print_side_by_side(name, peer, first_to_reach(accuracy, ours_on_numbers, split))
        print_side_by_side(
            f"{name}, equal steps",
            peer,
            (REAL_STEPS, *mean_run(ours_on_numbers, split, REAL_STEPS)),
        )


if __name__ == "__main__":
    main()
