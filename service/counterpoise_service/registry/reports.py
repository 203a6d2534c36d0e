"""The report on a model that this service did not just train."""

from dataclasses import replace
from typing import Any

from counterpoise.decision import metrics_for, rule_of
from counterpoise.evaluation.overlap import TrainingRows
from counterpoise.monitoring.reference import Reference
from counterpoise.scoring import Model
from counterpoise.scoring.storage.archive import damage_reported
from counterpoise.search import Report
from counterpoise_service.registry.schemas import Lineage


def checked_report(model: Model, **changes: Any) -> Report:
    """What the model says of its training, with the figures that its own rows bear out.

    It reads every part of the model that a later request will, so that damage shows now.
    """
    with damage_reported():
        Reference.of(model)
        TrainingRows.of(model)
        Lineage.model_validate(model.lineage)
        rule = rule_of(model)
        bare = {
            "n_rows": model.lineage.get("n_rows", 0),
            "pipeline": {"members": model.lineage.get("members", [])},
            "metric": "average_precision" if model.classes else "sera",
            **dict.fromkeys(("validation", "scoring_us")),
            **{name: [] for name in ("findings", "leaderboard", "warnings")},
            "seconds": 0,
        }
        own = {
            "task": model.task,
            "target": model.target,
            "classes": model.classes,
            "positive": None if model.positive is None else model.classes[model.positive],
            "decision": model.policy.describe()
            if model.policy
            else {"rule": "none", "threshold": None},
            "metrics": metrics_for(model, rule),
            "importance": model.importance,
        }
        return Report.model_validate(bare | model.extras.get("report", {}) | own | changes)


def file_with_report(model: Model, report: Report, **lineage: Any) -> bytes:
    """The report travels in the file, so that an import loses none of it."""
    extras = model.extras | {"report": report.model_dump(mode="json")}
    return replace(model, extras=extras, lineage=model.lineage | lineage).to_bytes()
