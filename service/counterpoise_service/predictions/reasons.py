"""The reasons that come with a prediction, and how long explaining rows takes."""

from counterpoise.notices import Notice
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.gil_yielding import yield_gil
from counterpoise_service.predictions.inputs import RequestRows
from counterpoise_service.predictions.scoring import ScoringResult
from counterpoise_service.predictions.workload import BRIEF_SECONDS, Workload

SCORINGS_A_COLUMN, USUAL_COLUMNS, REBUILDING_ROWS = 128, 32, 16


def explaining_seconds(served: ServedModel, n_rows: int) -> float:
    """A rough guess, which never lets the work run on the event loop."""
    n_scorings = SCORINGS_A_COLUMN * max(len(served.model.encoder.columns), USUAL_COLUMNS)
    if served.model.background is None:
        n_rows += REBUILDING_ROWS
    return BRIEF_SECONDS + n_rows * n_scorings * served.loaded.row_seconds


async def add_reasons(
    work: Workload, served: ServedModel, rows: RequestRows, result: ScoringResult, n: int
) -> None:
    """Give the `result` for these rows its `reasons`."""
    seconds = explaining_seconds(served, result.answers.n_flagged) + served.seconds_for(len(rows))
    await work.run(seconds, _add_reasons, served, rows, result, n)


def _add_reasons(served: ServedModel, rows: RequestRows, result: ScoringResult, n: int) -> None:
    from counterpoise.scoring.explaining.explainer import background_warnings
    from counterpoise.scoring.explaining.reasons import main_reasons

    model, X = served.model, result.X
    if result.recorded and (model.history or result.recorded.get("model") != served.id):
        message = "These events were answered before, and their reasons were not stored."
        result.warnings = [*result.warnings, Notice("reasons_not_repeated", message)]
        result.reasons = [[] for _ in range(len(rows))]
        return
    X = model.encode(rows).X if X is None else X
    policy = result.policy or model.policy
    reasons = main_reasons(model, policy, X, rows, result.answers.is_flagged, n, yield_gil)
    result.reasons = [[dict(reason) for reason in own] for own in reasons]
    result.warnings = [*result.warnings, *background_warnings(model)]
