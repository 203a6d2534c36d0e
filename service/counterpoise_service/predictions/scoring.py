"""The answer for some rows, as the JSON of a `Prediction`."""

from typing import TYPE_CHECKING, Any

from counterpoise.types import Floats, class_key
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.inputs import Asked

if TYPE_CHECKING:
    from counterpoise.scoring import Model, Policy


def predict(served: Served, asked: Asked, policy: "Policy") -> dict[str, Any]:
    model = served.model
    encoded = model.encode(asked.rows)
    scores = model.score_matrix(encoded.X)
    answers = _classes(model, scores, policy) if model.classes else _values(scores[:, 0], policy)
    warnings = [*asked.warnings, *encoded.warnings]
    if policy is not model.policy:
        warnings += policy.warnings
    return {"model": served.id, "threshold": policy.threshold, **answers, "warnings": warnings}


def _classes(model: "Model", scores: Floats, policy: "Policy") -> dict[str, Any]:
    probabilities = policy.adjust(scores)
    return {
        "labels": model.labels[policy.decide(probabilities)].tolist(),
        "probabilities": dict(
            zip(map(class_key, model.classes), probabilities.T.tolist(), strict=True)
        ),
    }


def _values(values: Floats, policy: "Policy") -> dict[str, Any]:
    assessed, event = policy.assess(values), policy.describe()
    return {
        "values": values.tolist(),
        "low": assessed["low"].tolist(),
        "high": assessed["high"].tolist(),
        "level": event["level"],
        "side": event["side"],
        "probability": assessed["probability"].tolist(),
        "alerts": assessed["alert"].tolist(),
    }
