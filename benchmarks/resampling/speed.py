"""Resamplers beside imbalanced-learn, as library calls and through HTTP.

    uv run python -m benchmarks.resampling.speed SHAPE... [--methods a,b] [--data FOLDER] [--http]

A shape is one of `SHAPES`, or a public table such as `binary/cover`. Numbers are standardized
first, so both sides find the same neighbours. Each side is warmed up on a few rows.
"""

import argparse
import multiprocessing
import signal
import tempfile
import time
import warnings
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn import combine, over_sampling, under_sampling
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

from benchmarks.harness import print_row, timed
from counterpoise import catalogue
from counterpoise.method import MethodSpec
from tests.fixtures.server import running_server
from tests.fixtures.tables import rare_table


def nearest(k):
    return NearestNeighbors(n_neighbors=k + 1, n_jobs=-1)


def smote():
    return over_sampling.SMOTE(k_neighbors=nearest(5), random_state=0)


def adasyn():
    return over_sampling.ADASYN(n_neighbors=nearest(5), random_state=0)


PEERS = {
    "tomek": partial(under_sampling.TomekLinks, n_jobs=-1),
    "enn": partial(under_sampling.EditedNearestNeighbours, n_jobs=-1),
    "ncr": partial(under_sampling.NeighbourhoodCleaningRule, n_jobs=-1),
    "oss": partial(under_sampling.OneSidedSelection, random_state=0, n_jobs=-1),
    "cnn": partial(under_sampling.CondensedNearestNeighbour, random_state=0, n_jobs=-1),
    "smote_tomek": lambda: combine.SMOTETomek(smote=smote(), n_jobs=-1),
    "smote_enn": lambda: combine.SMOTEENN(smote=smote(), n_jobs=-1),
    "smote": smote,
    "borderline_smote": lambda: over_sampling.BorderlineSMOTE(
        k_neighbors=nearest(5), m_neighbors=nearest(10), random_state=0
    ),
    "adasyn": adasyn,
    "near_miss": partial(under_sampling.NearMiss, n_jobs=-1),
    "kinos": adasyn,
    "random_over": partial(over_sampling.RandomOverSampler, random_state=0),
    "random_under": partial(under_sampling.RandomUnderSampler, random_state=0),
}


def mixed_table(n_rows):
    """Ten numbers, of which two have gaps, five counts and five categories."""
    X, y = rare_table(n_rows, 20, 0.02)
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[:2]:
        frame[name] = frame[name].mask(np.random.default_rng(0).random(n_rows) < 0.05)
    for name in frame.columns[10:15]:
        frame[name] = (frame[name] * 10).round().astype(int)
    for name in frame.columns[15:]:
        frame[name] = pd.qcut(frame[name], 6, labels=list("abcdef"))
    return frame, y


SHAPES = {
    "standard": partial(rare_table, 100_000),
    "tenth": partial(rare_table, 10_000),
    "small": partial(rare_table, 1_000, rare_share=0.05),
    "less_rare": partial(rare_table, 30_000, rare_share=0.2),
    "wide": partial(rare_table, 5_000, 500, 0.05),
    "mixed": partial(mixed_table, 20_000),
}


def load(shape, folder=None):
    if shape in SHAPES:
        X, y = SHAPES[shape]()
    else:
        X = pd.read_parquet(folder / f"{shape}.parquet")
        y = X.pop("target").factorize(sort=True)[0]
    if shape.startswith("text/"):
        return CountVectorizer(binary=True, dtype=float).fit_transform(X.iloc[:, 0]), y
    if isinstance(X, pd.DataFrame) and X.select_dtypes("number").shape != X.shape:
        return X, y
    return np.ascontiguousarray(scale(np.asarray(X, dtype=float))), y


def ours(name):
    return catalogue.build("resampler", MethodSpec(name=name), "classification", random_state=0)


def run_peer(name, X, y):
    """imbalanced-learn takes no gaps, and categories only in SMOTE-NC, so it needs preparation."""
    sampler = PEERS[name]()
    if isinstance(X, pd.DataFrame) and not name.startswith("random"):
        numbers = X.select_dtypes("number")
        X = X.assign(**((numbers - numbers.mean()) / numbers.std()).fillna(0))
        if name == "smote":
            words = [column for column in X if column not in numbers]
            sampler = over_sampling.SMOTENC(words, k_neighbors=nearest(5), random_state=0)
        else:
            X = pd.get_dummies(X, dtype=float).to_numpy()
    n_rows = len(sampler.fit_resample(X, y)[1])
    return n_rows, getattr(sampler, "sample_indices_", None)


def best_of(work):
    """Seconds on the clock, seconds of processor and the result. Quick work is repeated."""
    walls, processors = [], []
    while sum(walls) < 0.4 and len(walls) < 20:
        start = time.process_time()
        seconds, result = timed(work)
        walls.append(seconds)
        processors.append(time.process_time() - start)
    return min(walls), np.median(processors), result


def peer_process(name, X, y, limit, pipe):
    def work():
        # The timer counts processor time, which other load leaves alone, and ends this process.
        signal.setitimer(signal.ITIMER_PROF, limit)
        return run_peer(name, X, y)

    warnings.simplefilter("ignore")
    run_peer("tomek", *rare_table(300, rare_share=0.2))
    pipe.send("warm")
    try:
        answer = best_of(work)
    except (ValueError, RuntimeError, TypeError) as refusal:
        answer = refusal
    signal.setitimer(signal.ITIMER_PROF, 0)
    pipe.send(answer)


def time_peer(name, X, y, limit):
    """Like `best_of`, with no result if the peer was stopped at `limit`; or the peer's error."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["imblearn", "pandas", "httpx", "counterpoise.catalogue"])
    our_end, its_end = context.Pipe()
    process = context.Process(target=peer_process, args=(name, X, y, limit, its_end))
    process.start()
    its_end.close()
    our_end.recv()
    start = time.perf_counter()
    try:
        return our_end.recv()
    except EOFError:
        process.join()
        if process.exitcode != -signal.SIGPROF:
            raise
        return time.perf_counter() - start, limit, None


def compare(name, X, y, patience, request):
    sampler = ours(name)
    seconds, processor, _ = best_of(lambda: sampler.fit_resample(X, y))
    through_http = request and timed(lambda: request(resampler={"name": name}))[0]
    answer = time_peer(name, X, y, patience and max(patience * processor, 0.5))
    if isinstance(answer, Exception):
        return [f"{seconds:.4f}", "", "", "", f"refused: {str(answer)[:60]}"]
    theirs, their_processor, rows = answer
    if rows is None:
        result = "peer stopped"
    elif rows[1] is not None and np.array_equal(np.sort(rows[1]), np.sort(sampler.parent_)):
        result = "same rows"
    else:
        result = f"{len(sampler.parent_):,} and {rows[0]:,} rows"
    over = "" if rows else "over "
    ratios = [f"{over}{ratio:.1f}x" for ratio in (theirs / seconds, their_processor / processor)]
    cells = [f"{seconds:.4f}", f"{over}{theirs:.4f}", *ratios, result]
    return [*cells, through_http, f"{over}{theirs / through_http:.1f}x"] if request else cells


def uploaded(server, X, y):
    """Upload the table, and return a function that resamples it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.parquet"
        pd.DataFrame(X).add_prefix("x").assign(target=y).to_parquet(path)
        return partial(server.run, "resamplings", dataset_id=server.upload(path), target="target")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="+")
    parser.add_argument("--methods", default=",".join(PEERS))
    parser.add_argument("--data", type=Path)
    parser.add_argument("--http", action="store_true", help="also time POST /v1/resamplings")
    parser.add_argument(
        "--patience",
        type=float,
        default=0,
        help="stop the peer at this many times our processor time",
    )
    args = parser.parse_args()
    few = rare_table(2_000, rare_share=0.02)
    ours("smote_enn").fit_resample(*few)
    with ExitStack() as stack:
        # The server's own warm-up also trains, which would disturb the timing.
        server = args.http and stack.enter_context(running_server(warm_up=False))
        if server:
            uploaded(server, *few)(resampler={"name": "smote_enn"})
        heading = ["Ours (s)", "Peer (s)", "Ratio", "By processor time", "Result"]
        print_row("Table", "Method", *heading, *["HTTP (s)", "Ratio"] * args.http)
        for shape in args.shapes:
            X, y = load(shape, args.data)
            request = server and uploaded(server, X, y)
            for name in args.methods.split(","):
                print_row(shape, name, *compare(name, X, y, args.patience, request))


if __name__ == "__main__":
    main()
