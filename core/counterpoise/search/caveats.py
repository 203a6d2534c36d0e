"""What the fits behind a model had to give up, in as few warnings as say it all."""

from counterpoise.notices import Notice, code_of, said_of
from counterpoise.search.pipeline import describe
from counterpoise.search.trials import Fit, Trial
from counterpoise.validation.plan import SplitPlan
from counterpoise.wording import listed


def of_fits(fits: list[tuple[Trial, Fit]]) -> list[str]:
    """Folds repeat a warning with their own figures, so the first fit to give it speaks for all."""
    firsts: dict[tuple[str, str], Fit] = {}
    kept: list[str] = []
    stopped: dict[str, None] = {}
    for member, fit in fits:
        name = describe(member.pipeline)
        for warning in fit.warnings:
            if code_of(warning) == "fit_stopped":
                stopped[name] = None
            elif firsts.setdefault((name, code_of(warning)), fit) is fit:
                kept.append(said_of(name, warning))
    if stopped:
        sentence = (
            f"Time ran out while fitting {listed(list(stopped))}. "
            "A larger `time_budget_s` may give a better model."
        )
        kept.append(Notice("time_ran_out", sentence, pipelines=list(stopped)))
    return kept


def of_samples(members: list[Trial], plan: SplitPlan, n_rows: int, is_refitted: bool) -> list[str]:
    sizes = [member.n_rows for member in members]
    if min(sizes) >= plan.n_training and (len(plan.splits) > 1 or is_refitted):
        return []
    sentence = (
        f"To fit the time budget, no fit learnt from more than {max(sizes):,} of the {n_rows:,} "
        f"rows, and the smallest from {min(sizes):,}. Rare rows are the last to be left out."
    )
    return [Notice("training_sampled", sentence, n_rows=max(sizes), of=n_rows)]
