"""Evidence for streams, on the log of card payments.

uv run python -m benchmarks.streams PART CARDS FOLDER [--database postgresql] [--mlserver VENV]
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.streams import kills, replay, sizes, speed
from benchmarks.streams.cards import Cards
from tests.fixtures.postgresql import running_postgresql

PARTS = {"replay": replay, "kills": kills, "speed": speed, "sizes": sizes}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("cards", type=Path, help="the log, as Parquet")
    parser.add_argument("folder", type=Path, help="where the fitted models are kept between runs")
    parser.add_argument(
        "--database",
        default="sqlite",
        help="sqlite or postgresql for a new one, or the URL of one that `sizes` may keep filled",
    )
    parser.add_argument("--mlserver", type=Path, help="for speed: the peer's environment")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--minutes", type=float, default=60, help="for kills: stop sooner")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000_000, 10_000_000])
    given = parser.parse_args()
    cards = Cards(given.cards, given.folder.absolute())
    with ExitStack() as stack:
        store = {"data_dir": stack.enter_context(tempfile.TemporaryDirectory()), "job_slots": 0}
        given.postgresql = None
        if given.database == "postgresql":
            given.postgresql = stack.enter_context(running_postgresql())
            store["database_url"] = given.postgresql.new_database()
        elif given.database != "sqlite":
            store["database_url"] = given.database
        PARTS[given.part].run(cards, store | {"warm_up": False}, given)


if __name__ == "__main__":
    main()
