"""Small made-up jobs, which an idle child runs to have everything imported and compiled."""

import numpy as np

from counterpoise.tables import Table, as_table
from counterpoise.types import Progress
from counterpoise_service.jobs.kinds import module_of

N_ROWS = 240


def warm_up(kind: str, progress: Progress) -> None:
    if hasattr(module := module_of(kind), "warm_up"):
        module.warm_up(_made_up_table(), progress)


def _made_up_table() -> Table:
    """Numbers and a category, with the rare class in the column `target`."""
    rng = np.random.default_rng(0)
    is_rare = np.arange(N_ROWS) % 6 == 0
    numbers = {f"x{i}": (rng.normal(size=N_ROWS) + is_rare).tolist() for i in range(3)}
    colours = rng.choice(["red", "green", "blue"], N_ROWS).tolist()
    return as_table({**numbers, "colour": colours, "target": is_rare.tolist()})
