"""The decision that applies to one request."""

from typing import TYPE_CHECKING, Any

from counterpoise import decision
from counterpoise.decision import Rule, parse_rule
from counterpoise_service.predictions.cache import Served

if TYPE_CHECKING:
    from counterpoise.scoring import Model, Policy

MAX_POLICIES = 256


def rule_for(model: "Model", rule: dict[str, Any] | None, changes: dict[str, Any]) -> Rule:
    """`rule`, or else the model's own, with these `changes`.

    The stored prevalence describes the traffic, so a request that moves the threshold keeps it.
    """
    own = decision.rule_of(model)
    if rule is None:
        rule = own.model_dump(exclude={"level", "side"})
    return parse_rule({"prevalence": own.prevalence} | rule | changes)


def policy_of(served: Served, rule: dict[str, Any] | None, level: float | None) -> "Policy":
    if rule is None and level is None and served.model.policy:
        return served.model.policy
    parsed = rule_for(served.model, rule, {} if level is None else {"level": level})
    policies, key = served.policies, parsed.model_dump_json()
    if (policy := policies.get(key)) is None:
        if len(policies) >= MAX_POLICIES:
            policies.clear()
        policy = policies[key] = decision.policy_for(served.model, parsed)
    return policy
