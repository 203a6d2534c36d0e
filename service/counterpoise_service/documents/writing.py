"""A model's validation document, section by section."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from sqlalchemy.orm import Session

from counterpoise import decision
from counterpoise.decision.views import curve_plots, cut_at, metric_title
from counterpoise.display.blocks import Block, Grid, Section, Sentences
from counterpoise.display.markup import page_html
from counterpoise.errors import InputError
from counterpoise.evaluation.views import evaluation_sections
from counterpoise.search.views import goal_text, report_sections
from counterpoise_service.evaluations.schemas import Evaluation
from counterpoise_service.models import schemas
from counterpoise_service.models.audit_log import changes_of
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.models.schemas import Change
from counterpoise_service.models.store import report_of
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.reports.store import evaluations_of, find_report

if TYPE_CHECKING:
    from counterpoise.scoring import Model

CLASS_FIGURES = ("precision", "recall", "f1", "average_precision")
DIRECTIONS = {1: "never lowers the score", -1: "never raises the score", 0: "is free"}


@dataclass(frozen=True)
class ModelRecord:
    """What the database knows of a model."""

    report: schemas.Model
    evaluation: Evaluation | None
    changes: list[Change]


def read_record(session: Session, served: ServedModel, evaluation_id: str | None) -> ModelRecord:
    row = ModelRow.find(session, served.id)
    return ModelRecord(
        schemas.Model.model_validate({"importance": served.model.importance} | report_of(row)),
        _evaluation(session, served.id, evaluation_id),
        list(map(Change.model_validate, session.scalars(changes_of(row.name)))),
    )


def _evaluation(session: Session, model_id: str, id: str | None) -> Evaluation | None:
    rows = [find_report(session, "evaluations", id)] if id else evaluations_of(session, model_id)
    if not rows:
        return None
    found = Evaluation(**dict(ReportSummary.model_validate(rows[0])), **rows[0].content)
    if model_id not in found.model_ids:
        raise InputError(f"The evaluation {id!r} did not judge this version of the model.")
    return found


def document_html(model: "Model", record: ModelRecord) -> str:
    report = record.report
    of_report = {section.title: section for section in report_sections(report)}
    sections = [
        *(of_report.pop(title) for title in ("Warnings", "Findings")),
        _data(model, report),
        of_report.pop("How rows were held out"),
        of_report.pop("Metrics"),
        *_on_held_out_rows(model),
        *_tests(record),
        _constraints(model),
        *of_report.values(),
        Section("Rules", [Sentences([rule.text for rule in model.rules()])]),
        Section("Lineage", [_fields({"id": report.id, **model.lineage}, ("members", "report"))]),
        _changes(record),
    ]
    lead = f"{goal_text(report)}. Stored on {_when(report.created_at)}."
    return page_html(f"{report.name}:{report.version}", lead, sections)


def _data(model: "Model", report: schemas.Model) -> Section:
    source = model.lineage.get("dataset_name")
    lead = f"{report.n_rows:,} rows{f' of {source}' if source else ''}. The model reads:"
    columns = [(column.name, column.type, column.n_missing) for column in model.columns]
    return Section("Data", [Grid(["Column", "Type", "Missing in training"], columns)], lead)


def _on_held_out_rows(model: "Model") -> list[Section]:
    if model.policy is None:
        return []
    blocks: list[Block] = [_fields(model.policy.describe())]
    sections = [Section("Decision", blocks, "The rule in force, and its effect on held-out rows.")]
    # A model that was fitted elsewhere may have no held-out rows.
    with suppress(InputError):
        curve, threshold = decision.curve_for(model), model.policy.threshold
        at = None if threshold is None else cut_at(curve, threshold)
        *ranking, calibration = curve_plots(curve, at)
        blocks += ranking if at is None else [_confusion(curve, at), *ranking]
        lead = "On held-out rows. True probabilities lie on the diagonal."
        sections.append(Section("Calibration", [calibration], lead))
        if model.task == "regression":
            from counterpoise.decision.regression.views import predicted_against_actual

            values = predicted_against_actual(model)
            sections.append(Section(values.title, [values], "On held-out rows."))
        if len(model.classes) > 2:
            rows = [
                (str(each.label), each.n_rows, *(getattr(each, n).value for n in CLASS_FIGURES))
                for each in decision.classes_for(model)
            ]
            header = ["Class", "Rows", *map(metric_title, CLASS_FIGURES)]
            sections.append(Section("Classes", [Grid(header, rows)], "Each against the rest."))
    return sections


def _confusion(curve: decision.Curve, at: int) -> Grid:
    hits, alarms = [*curve.true_positives, 0.0][at], [*curve.false_positives, 0.0][at]
    rows = [
        ("Positive", round(hits), round(curve.true_positives[0] - hits)),
        ("Other", round(alarms), round(curve.false_positives[0] - alarms)),
    ]
    return Grid(["Rows", "Flagged", "Not flagged"], rows)


def _tests(record: ModelRecord) -> list[Section]:
    if (found := record.evaluation) is None:
        untested = "This version has not been evaluated on a test file."
        return [Section("Test results", [Sentences([untested])])]
    source = f"Evaluation {found.id} of the dataset {found.source_id}, {_when(found.created_at)}."
    own = found.models[found.model_ids.index(record.report.id)]
    return [
        Section("Test", [Sentences([source]), _fields(own.decision)]),
        *evaluation_sections(found, [own]),
    ]


def _constraints(model: "Model") -> Section:
    monotone = (model.lineage.get("settings") or {}).get("monotone") or {}
    texts = [f"A higher {name!r} {DIRECTIONS[sign]}." for name, sign in monotone.items()]
    return Section("Constraints", [Sentences(texts or ["No column is constrained."])])


def _changes(record: ModelRecord) -> Section:
    rows = [
        (
            _when(at.created_at),
            at.by,
            at.action,
            at.version,
            at.alias,
            at.decision and _text(at.decision),
        )
        for at in record.changes
    ]
    grid = Grid(["When", "By", "Change", "Version", "Alias", "Decision"], rows)
    return Section("Audit log", [grid], "Of every version of this name, newest first.")


def _fields(values: Mapping[str, Any], but: tuple[str, ...] = ()) -> Grid:
    shown = [(name, value) for name, value in values.items() if value is not None]
    return Grid(["Field", "Value"], [(name, _text(at)) for name, at in shown if name not in but])


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _when(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"
