"""What the fits behind a model had to give up, in as few warnings as say it all."""

import re

from counterpoise.search.pipeline import describe
from counterpoise.search.trials import Fit, Trial
from counterpoise.search.validation.plan import SplitPlan
from counterpoise.tables.table import listed

# How a learner begins the warning that it was stopped.
OUT_OF_TIME = "Time ran out"
_FIGURE = re.compile(r"\d[\d,.]*")


def of_fits(fits: list[tuple[Trial, Fit]]) -> list[str]:
    """Folds repeat a warning with their own figures, so the first fit to give it speaks for all."""
    kept: list[str] = []
    stopped: dict[str, None] = {}
    for member, fit in fits:
        name, heard = describe(member.pipeline), {_FIGURE.sub("", text) for text in kept}
        for warning in fit.warnings:
            if warning.startswith(OUT_OF_TIME):
                stopped[name] = None
            elif _FIGURE.sub("", text := f"{name}: {warning}") not in heard:
                kept.append(text)
    if stopped:
        kept.append(
            f"Time ran out while fitting {listed(list(stopped))}. "
            "A larger `time_budget_s` may give a better model."
        )
    return kept


def of_samples(members: list[Trial], plan: SplitPlan, n_rows: int, is_refitted: bool) -> list[str]:
    sizes = [member.n_rows for member in members]
    if min(sizes) >= plan.n_training and (len(plan.splits) > 1 or is_refitted):
        return []
    return [
        f"To fit the time budget, no fit learnt from more than {max(sizes):,} of the {n_rows:,} "
        f"rows, and the smallest from {min(sizes):,}. Rare rows are the last to be left out."
    ]
