"""The decision that applies to one request."""

from typing import TYPE_CHECKING, Any

from counterpoise import decision
from counterpoise.decision import Rule, parse_rule
from counterpoise_service.predictions.cache import ServedModel

if TYPE_CHECKING:
    from counterpoise.scoring import Model, Policy

MAX_POLICIES = 256


def rule_for(model: "Model", rule: dict[str, Any] | None, changes: dict[str, Any]) -> Rule:
    """`rule`, or else the model's own, with these `changes`.

    The library fills in what it leaves unsaid, such as the stored prevalence.
    """
    if rule is None:
        rule = decision.rule_of(model).model_dump(exclude={"level", "side", "prevalence"})
    return parse_rule(rule | changes)


def resolved(model: "Model", rule: dict[str, Any] | None, level: float | None) -> "Policy | None":
    """Another rule than the model's own may have to go through all the held-out rows."""
    if rule is None and level is None:
        return model.policy
    changes = {} if level is None else {"level": level}
    return decision.policy_for(model, rule_for(model, rule, changes))


def known_policy(
    served: ServedModel, rule: dict[str, Any] | None, level: float | None
) -> "Policy | None":
    """The policy if it takes no work."""
    if rule is None and level is None:
        return served.model.policy
    return served.policies.get(repr((rule, level)))


def request_policy(
    served: ServedModel, rule: dict[str, Any] | None, level: float | None
) -> "Policy | None":
    if (policy := known_policy(served, rule, level)) is None:
        if len(served.policies) >= MAX_POLICIES:
            served.policies.clear()
        policy = served.policies[repr((rule, level))] = resolved(served.model, rule, level)
    return policy
