"""A refit in the store: a threshold moves a decision, and a calibration adds a version."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from sqlalchemy.orm import Session

from counterpoise import decision, monitoring
from counterpoise.decision import DEFAULT_RULE, Estimate, Rule, Threshold
from counterpoise.monitoring.results import Figures
from counterpoise.wording import figure
from counterpoise_service.api.caller import Caller
from counterpoise_service.models.lookup import begin_change, live_version
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.models.schemas import Parent
from counterpoise_service.models.store import NewVersion, add_version, move_decision, summary_of
from counterpoise_service.models.succession import held_back, rules_of
from counterpoise_service.monitoring.labels import monitored, read_outcomes
from counterpoise_service.monitoring.schemas import RefitRequest, Refitted
from counterpoise_service.predictions.cache import ServedModel

if TYPE_CHECKING:
    from counterpoise.monitoring import Outcomes
    from counterpoise.scoring import Policy


@dataclass(frozen=True)
class _Refit:
    """What a refit comes to. `store` may add to the `warnings`."""

    policy: "Policy"
    metrics: dict[str, Estimate]
    after: Figures
    warnings: list[str]
    store: Callable[[Session], ModelRow]


def refitted(
    caller: Caller, served: ServedModel, request: RefitRequest
) -> Callable[[Session], Refitted]:
    """Do the refit, and return what stores it."""
    outcomes, aim = read_outcomes(caller, served, request), _aim(caller, served, request)
    before = monitoring.live_figures(outcomes)
    if request.what == "threshold":
        refit = _new_threshold(caller, served, outcomes, aim)
    else:
        refit = _new_calibration(caller, served, outcomes, aim, before)

    def save(session: Session) -> Refitted:
        row = ModelRow.find(session, served.id) if request.preview else refit.store(session)
        outcome: dict[str, Any] = {"decision": refit.policy.describe(), "metrics": refit.metrics}
        return Refitted(
            **summary_of(row) | outcome,
            aim=aim.model_dump(mode="json", exclude_none=True),
            before=before,
            after=refit.after,
            warnings=refit.warnings,
        )

    return save


def _aim(caller: Caller, served: ServedModel, request: RefitRequest) -> Rule:
    """The request's rule or the model's. A bare threshold is nothing to fit a threshold to."""
    with caller.database.read() as session:
        rules = rules_of(session, served.id)
    if request.what == "threshold":
        rules = [rule for rule in rules if not isinstance(rule, Threshold)] or rules
    aim = request.decision or next(iter(rules), DEFAULT_RULE)
    # An earlier rule may speak of another level than the model does now.
    event = {} if request.decision else dict.fromkeys(("level", "side", "coverage", "prevalence"))
    return aim.model_copy(update=event)


def _new_threshold(caller: Caller, served: ServedModel, outcomes: "Outcomes", aim: Rule) -> _Refit:
    model = served.model
    rule, warnings = monitoring.refit_threshold(outcomes, aim)
    policy, metrics = decision.policy_for(model, rule), decision.metrics_for(model, rule)
    described = policy.describe()
    kept = {name: described.get(name) for name in ("level", "side", "coverage", "prevalence")}
    standing = aim.model_copy(update=kept)
    return _Refit(
        policy,
        metrics,
        monitoring.live_figures(outcomes, policy),
        warnings,
        lambda s: move_decision(s, served.id, policy, metrics, caller.name, standing),
    )


def _new_calibration(
    caller: Caller, served: ServedModel, outcomes: "Outcomes", aim: Rule, before: Figures
) -> _Refit:
    from counterpoise_service.registry.reports import checked_report, file_with_report

    outcomes = replace(outcomes, model=monitored(caller, served))
    model, warnings = monitoring.refit_calibration(outcomes, aim)
    assert model.policy is not None
    report, policy = checked_report(model, validation=None, findings=[]), model.policy
    source, was = f"{served.name}:{served.version}", before.metrics.get(report.metric)
    report.findings.append(
        f"This is {source}, calibrated anew on {model.lineage['n_labels']:,} live labels, "
        "which its metrics also come from."
    )
    if was and was.value is not None:
        metric = report.metric.replace("_", " ")
        report.findings.append(
            f"On the same rows, the {metric} of {source} is {figure(was.value)}."
        )
    report.warnings += warnings
    parent = Parent(version=served.version, metrics=before.metrics)
    lineage = {"name": served.name, "refitted_from": served.id, "parent": parent.model_dump()}
    content = file_with_report(model, report, **lineage)

    def store(session: Session) -> ModelRow:
        begin_change(session)
        dataset_id = ModelRow.find(session, served.id).dataset_id
        live = live_version(session, served.name)
        if is_stale := live is not None and live.id != served.id:
            warnings.insert(0, held_back(served.name, f"it comes from {source}, which is not live"))
            report.warnings.insert(0, warnings[0])
        by = caller.name
        new = NewVersion(report, content, served.name, "recalibrated", by, dataset_id, parent)
        return add_version(session, served.name, new, holds_back=is_stale)

    after = Figures(threshold=policy.threshold, metrics=report.metrics)
    return _Refit(policy, report.metrics, after, warnings, store)
