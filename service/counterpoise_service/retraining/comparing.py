"""The new version against the live one."""

import numpy as np

from counterpoise.decision import LOWER_IS_BETTER, Estimate
from counterpoise.decision.models import relevance_of
from counterpoise.evaluation import EvaluationSpec, ScoredRows, paired_differences, served_metrics
from counterpoise.evaluation.labelled import LabelledTable
from counterpoise.scoring import Model
from counterpoise.tables import Table
from counterpoise.types import Mask
from counterpoise.wording import counted, figure
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.retraining.schemas import Retraining

LEAST_ROWS, LEAST_RARE_ROWS = 30, 5


def compare_with_live(
    new: Model, live: ServedModel, table: Table, is_tested: Mask, metric: str, tolerance: float
) -> Retraining:
    old, baseline = live.model, f"{live.name}:{live.version}"
    if not (new.history or old.history):
        table, is_tested = table.take(is_tested), is_tested[is_tested]
    if new.classes != old.classes:
        reason = f"Its classes differ from those of {baseline}, so the two cannot be compared."
        unknown = Estimate(reason=reason)
        return Retraining(
            baseline=baseline, n_rows=0, metric=metric, old=unknown, new=unknown,
            differences={}, is_not_worse=False, verdict=reason,
        )  # fmt: skip
    labelled = LabelledTable.of(old, table, EvaluationSpec())
    theirs, ours = (
        labelled.scored_by(model, name, None, [])[0].take(is_tested[labelled.rows])
        for model, name in ((old, baseline), (new, "The new version"))
    )
    n_rows, differences = len(ours.decided), paired_differences(ours, theirs)
    relevance = None if old.classes else relevance_of(old)
    before, after = (served_metrics(scored, relevance)[metric] for scored in (theirs, ours))
    is_not_worse, verdict = _verdict(
        theirs, before, after, differences.get(metric), metric, tolerance
    )
    return Retraining(
        baseline=baseline,
        n_rows=n_rows,
        metric=metric,
        old=before,
        new=after,
        differences=differences,
        is_not_worse=is_not_worse,
        verdict=f"Against {baseline}, on {counted(n_rows, 'row')} that neither learnt from, "
        + verdict,
    )


def _verdict(
    tested: ScoredRows,
    old: Estimate,
    new: Estimate,
    change: Estimate | None,
    metric: str,
    tolerance: float,
) -> tuple[bool, str]:
    y = tested.rows.y
    n_rare = int(np.sum(y == tested.model.positive)) if tested.model.classes else len(y)
    if len(y) < LEAST_ROWS or n_rare < LEAST_RARE_ROWS or old.value is None or new.value is None:
        return False, (
            f"this version cannot be judged: that takes {LEAST_ROWS} rows, {LEAST_RARE_ROWS} of "
            f"them rare and some not, and {n_rare} are rare."
        )
    gain = (old.value - new.value) * (1 if metric in LOWER_IS_BETTER else -1)
    is_not_worse, interval = gain >= -tolerance, ""
    if change and change.low is not None and change.high is not None:
        interval = (
            f" (95% interval of the difference: {figure(change.low)} to {figure(change.high)})"
        )
    return is_not_worse, (
        f"this version is {'not worse' if is_not_worse else 'worse'}: `{metric}` is "
        f"{figure(new.value)} against {figure(old.value)}{interval}."
    )
