"""Give a training table its history features, and the model its past."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.history import Definition, State, staleness
from counterpoise.history.names import duration, named
from counterpoise.history.proposal import propose
from counterpoise.history.selection import select_features
from counterpoise.notices import Notice
from counterpoise.scoring import StoredEvents
from counterpoise.search.history.log import LogColumns, examples_of, ranked_columns
from counterpoise.search.history.results import HistorySummary
from counterpoise.tables import Table
from counterpoise.types import Label
from counterpoise.validation import EncodedTarget, SplitPlan, Structure
from counterpoise.wording import counted, listed

# The part of the budget that choosing features is sized for.
CHOOSING_SHARE = 0.07
# With this many rare rows, the first folds are not needed as tests.
PLENTY_OF_RARE_ROWS = 500
_BLOCK_ROWS = 1 << 20


@dataclass(frozen=True)
class LearntHistory:
    """`features` has a row for each row with a target. It is empty if none earned its place."""

    features: pl.DataFrame
    past: StoredEvents | None
    summary: HistorySummary | None
    warnings: list[str]


def folds_to_test(log: LogColumns, labels: EncodedTarget, n_folds: int) -> int:
    """Features are chosen on rows that no fold tests, so fewer folds leave more to choose on."""
    n_rare = labels.is_rare.sum() if labels.has_classes else len(labels.y) // 10
    if n_rare < PLENTY_OF_RARE_ROWS:
        return n_folds
    return max(round(n_folds * (0.8 if log.own_clock else 0.6)), min(n_folds, 3))


def learn_history(
    table: Table,
    log: LogColumns,
    structure: Structure,
    plan: SplitPlan,
    labels: EncodedTarget,
    classes: list[Label],
    budget_s: float,
) -> LearntHistory:
    """All of the table's rows are history, also those without a target or a weight."""
    uses = np.bincount(np.concatenate([s.training for s in plan.splits]), minlength=len(labels.y))
    untested = np.flatnonzero(uses == len(plan.splits))
    examples, sources = examples_of(table, structure, labels)
    ranked = ranked_columns(examples, sources, untested)
    proposal = propose(table, log.request(table, structure, labels, classes, ranked))
    if not len(proposal.groups):
        raise InputError("No history can be read from this table. Name `entities` that come back.")
    chosen = select_features(proposal, examples, untested, CHOOSING_SHARE * budget_s)
    if not chosen:
        sentence = (
            "No feature of earlier rows told anything of the target, so the model has no history. "
            "Check `entities`, and give `label_delay` if labels become known."
        )
        return LearntHistory(pl.DataFrame(), None, None, [Notice("history_not_used", sentence)])
    definition = proposal.definition
    definition = definition.with_features(named(definition, chosen, table.frame.columns))
    n_tried, links = len({f for group in proposal.groups for f in group}), proposal.links
    del proposal
    events, _ = definition.read_leniently(table.frame)
    state = State(definition, events)
    columns = np.empty((len(chosen), len(labels.rows)))
    for first in range(0, len(labels.rows), _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        columns[:, block] = state.measure(events[labels.rows[block]]).T
    features = pl.DataFrame(
        pl.Series(name, column, nan_to_null=True)
        for name, column in zip(definition.names, columns, strict=True)
    )
    # The encoder would leave an empty column out.
    filled = [f for f in definition.features if features[f.name].null_count() < features.height]
    definition = staleness.with_limits(
        definition.changed(features=filled), events.times, events.keys, events.labels
    )
    past = StoredEvents.of(definition, events)
    summary = HistorySummary(
        time=definition.time.name,
        entities=log.history.columns,
        links=links,
        own_clock=log.own_clock is not None,
        label_delay=definition.label_delay,
        reach=definition.reach,
        features=definition.names,
        n_tried=n_tried,
        n_stored_rows=len(past.times),
        finding=_finding(log, definition, n_tried, len(past.times)),
    )
    return LearntHistory(features[definition.names], past, summary, [])


def _finding(log: LogColumns, definition: Definition, n_tried: int, n_stored: int) -> str:
    whose = f"each {listed(log.history.columns)}" if log.history.columns else "the log"
    labels = "They read no labels"
    if definition.target is not None:
        labels = f"They read labels {duration(definition, definition.label_delay or 0)} after a row"
    return (
        f"The model has {counted(len(definition.features), 'feature')} of the earlier rows of "
        f"{whose}, out of {n_tried:,} tried. {labels}. It keeps {counted(n_stored, 'row')} as its "
        "past, and must be sent the rows since."
    )
