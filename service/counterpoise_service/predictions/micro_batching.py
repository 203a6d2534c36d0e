"""Small requests that arrive in one turn of the event loop are encoded and scored as one.

Most of the cost of a few rows is that of the calls, and a row's answer ignores its batch.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from counterpoise.types import Floats

if TYPE_CHECKING:
    from counterpoise.scoring import Model


@dataclass(slots=True)
class _Waiting:
    rows: list[Any]
    outcome: asyncio.Future[tuple[Floats, list[str]]]
    warnings: list[str]


class MicroBatcher:
    """For a model whose rows need no others, and become a dense matrix."""

    def __init__(self, model: "Model") -> None:
        self._model = model
        self._waiting: list[_Waiting] = []

    def score(self, rows: list[Any]) -> asyncio.Future[tuple[Floats, list[str]]]:
        """The rows' scores, and the warnings about them."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._score_waiting)
        self._waiting.append(request := _Waiting(rows, loop.create_future(), []))
        return request.outcome

    def _score_waiting(self) -> None:
        waiting, self._waiting = _unanswered(self._waiting), []
        try:
            scores = self._model.score_matrix(self._encoded(waiting))
        except Exception as error:
            for request in _unanswered(waiting):
                request.outcome.set_exception(error)
            return
        end = 0
        for request in _unanswered(waiting):
            start, end = end, end + len(request.rows)
            request.outcome.set_result((scores[start:end], request.warnings))

    def _encoded(self, waiting: list[_Waiting]) -> Floats:
        """After an error or a warning each is encoded alone, so that it hears only of its own."""
        if len(waiting) > 1:
            with suppress(Exception):
                together = self._model.encode([row for one in waiting for row in one.rows])
                if not together.warnings:
                    return together.X
        parts = []
        for request in waiting:
            try:
                encoded = self._model.encode(request.rows)
            except Exception as error:
                request.outcome.set_exception(error)
            else:
                parts.append(encoded.X)
                request.warnings = encoded.warnings
        return np.concatenate(parts)


def _unanswered(waiting: list[_Waiting]) -> list[_Waiting]:
    return [request for request in waiting if not request.outcome.done()]
