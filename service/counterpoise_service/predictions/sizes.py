"""How many rows one request may hold, which depends on the model that they are sent to."""

from typing import TYPE_CHECKING

from counterpoise.errors import LimitError
from counterpoise_service.predictions.parsing import check_rows
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise.scoring import Model


def most_rows(model: "Model", settings: Settings) -> int:
    return min(
        settings.max_request_rows,
        settings.max_request_cells // (len(model.columns) or 1),
        settings.max_reply_probabilities // (len(model.classes) or 1),
    )


def check_size(n_rows: int, model: "Model", settings: Settings) -> None:
    if n_rows <= (most := most_rows(model, settings)):
        return
    if most == settings.max_request_rows:
        check_rows(n_rows, most)
    width, setting = f"{len(model.classes):,} classes", "MAX_REPLY_PROBABILITIES"
    if (most + 1) * len(model.columns) > settings.max_request_cells:
        width, setting = f"{len(model.columns):,} columns", "MAX_REQUEST_CELLS"
    raise LimitError(
        f"A model of {width} takes up to {most:,} rows a request. Send fewer at a time, use "
        f"/v1/batches, or raise COUNTERPOISE_{setting} on the server."
    )
