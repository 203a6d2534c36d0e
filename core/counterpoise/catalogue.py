"""Every resampler and learner by name: look one up, check its parameters, build it."""

from functools import cache
from typing import Any

from counterpoise import learners, sampling
from counterpoise.errors import InputError
from counterpoise.method import Kind, Method, MethodSpec
from counterpoise.types import Task

MAX_NESTING = 4


@cache
def methods() -> tuple[Method, ...]:
    """The declared classes that `sampling` and `learners` export."""
    exported = [
        getattr(package, name) for package in (sampling, learners) for name in package.__all__
    ]
    return tuple(
        item.declaration for item in exported if "declaration" in getattr(item, "__dict__", ())
    )


def find(kind: Kind, name: str, task: Task) -> Method:
    choices = {m.name: m for m in methods() if m.kind == kind and task in m.tasks}
    if name not in choices:
        raise InputError(
            f"There is no {kind} {name!r} for {task}. Choose from: {', '.join(sorted(choices))}."
        )
    return choices[name]


def build(kind: Kind, spec: MethodSpec, task: Task, **context: Any) -> Any:
    """Make the unfitted estimator that `spec` describes, or say what is wrong with the spec.

    `context` holds facts about the data and the run, such as `categorical` and `random_state`.
    Each estimator, nested ones too, receives those that its constructor takes.
    """
    return _build(find(kind, spec.name, task), spec, task, context, depth=1)


def _build(
    method: Method, spec: MethodSpec, task: Task, context: dict[str, Any], depth: int
) -> Any:
    if depth > MAX_NESTING:
        raise InputError(f"Methods can be nested {MAX_NESTING} deep at most.")
    params = method.checked(spec.params)
    for name, marker in method.nested.items():
        if (inner_spec := params.get(name)) is None:
            continue
        inner = find(marker.kind, inner_spec.name, task)
        if marker.family not in (None, inner.family):
            raise InputError(
                f"Parameter {name!r} of {method.name!r} takes a method of the family "
                f"{marker.family!r}, which {inner.name!r} is not."
            )
        params[name] = _build(inner, inner_spec, task, context, depth + 1)
    taken = {name: value for name, value in context.items() if name in method.signature}
    return method.estimator(**(taken | params))
