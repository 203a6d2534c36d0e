"""An evaluation's main results, in plain sentences."""

from counterpoise.decision import LOWER_IS_BETTER
from counterpoise.evaluation.results import Difference, ModelEvaluation, WeakSpot
from counterpoise.wording import counted, figure, quoted

HEADLINES = {"average_precision": "average precision", "rmse": "RMSE", "sera": "SERA"}
WEAK_SPOTS_TOLD = 3


def findings_of(models: list[ModelEvaluation], differences: list[Difference]) -> list[str]:
    found = [text for difference in differences for text in _verdicts(difference)]
    for each in models:
        found += _calibration(each)
        found += [f"{each.model} {_weakness(spot)}" for spot in each.weak_spots[:WEAK_SPOTS_TOLD]]
    return found


def _verdicts(difference: Difference) -> list[str]:
    found = []
    for name, words in HEADLINES.items():
        change = difference.metrics.get(name)
        if change is None or change.value is None or change.low is None or change.high is None:
            continue
        is_better = (change.value < 0) == (name in LOWER_IS_BETTER)
        verdict = "is better than" if is_better else "is worse than"
        if change.low <= 0 <= change.high:
            verdict = "does not clearly differ from"
        found.append(
            f"{difference.model} {verdict} {difference.baseline} in {words}: the difference is "
            f"{figure(change.value)} ({figure(change.low)} to {figure(change.high)})."
        )
    return found


def _calibration(each: ModelEvaluation) -> list[str]:
    ratio = each.metrics.get("calibration_ratio")
    if ratio is None or ratio.value is None or ratio.low is None or ratio.high is None:
        return []
    if ratio.low <= 1 <= ratio.high or 0.9 < ratio.value < 1.1:
        return []
    return [
        f"These rows hold {figure(ratio.value, 2)} times the positives that {each.model} expects."
    ]


def _weakness(spot: WeakSpot) -> str:
    value = "empty" if spot.value is None else quoted(spot.value)
    where = f"where {spot.column!r} is {value} ({counted(spot.n_rows, 'row')})"
    here, elsewhere = figure(spot.estimate.value or 0.0), figure(spot.elsewhere)
    return {
        "roc_auc": f"ranks worse {where}: ROC AUC {here}",
        "calibration_ratio": f"is miscalibrated {where}: observed over expected positives {here}",
        "mae": f"errs more {where}: mean absolute error {here}",
        "bias": f"is biased {where}: predicted less true {here}",
    }[spot.metric] + f", against {elsewhere} elsewhere."
