"""How a resampler or learner declares itself, once, for the catalogue.

A constructor parameter annotated with a pydantic `Field` is one that users set. The others,
such as `categorical` and `random_state`, describe the data and the run, and the pipeline fills
them in.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_origin

from pydantic import BaseModel, Field, ValidationError, create_model
from pydantic.fields import FieldInfo

from counterpoise.errors import InputError
from counterpoise.types import Spec, Task

Kind: TypeAlias = Literal["resampler", "learner"]
# Rough seconds of one core for (rows, features); it orders work and warns of slow requests.
Cost: TypeAlias = Callable[[int, int], float]
Declared = TypeVar("Declared", bound=type)


class MethodSpec(Spec):
    """A resampler or learner from the catalogue, with the parameters that differ from default."""

    name: str
    params: dict[str, Any] = Field(default_factory=dict)


class Weighting(Spec):
    """How much each training row counts to a learner of values."""

    relevance: bool = Field(default=True, description="Weigh a row by its value's relevance.")
    floor: float = Field(default=0.05, gt=0, le=1, description="The least relevance weight.")
    density: bool = Field(
        default=False, description="Weigh a row up where few rows have inputs like its own."
    )


OptionalWeighting: TypeAlias = Annotated[
    Weighting | None,
    Field(description="For regression: row weights.", exclude_if=lambda given: given is None),
]

TextReading: TypeAlias = Annotated[
    Literal["words", "scores"],
    Field(
        description="How it reads free text: word by word, or as the scores of linear models of "
        "those words, with their topics and length.",
        exclude_if=lambda given: given == "words",
    ),
]


class PipelineSpec(Spec):
    """A resampler, which sees training rows only, followed by a learner."""

    resampler: MethodSpec = MethodSpec(name="none")
    learner: MethodSpec = MethodSpec(name="gradient_boosting")
    weighting: OptionalWeighting = None
    text: TextReading = "words"


@dataclass(frozen=True)
class Nested:
    """Marks a parameter that holds another method: an estimator in Python, a spec in JSON."""

    kind: Kind
    family: str | None = None


@dataclass(frozen=True)
class Traits:
    """What the search needs to know of a learner.

    Attributes
    ----------
    param_grid : for each parameter, the values worth trying, so ordered that neighbours are alike.
    stops_early : whether it has `patience`, and its `fit` takes a `validation` set.
    gains_from_rows : whether it deserves more rows even where a sample made it look weak.
    is_forest : whether it is a mean of trees, some of which can be dropped.
    keeps_rows : whether it scores by its training rows, of which each fold would hold a copy.
    is_refinable : whether its `effort` buys the same model with less noise, as a last fit can use.
    for_identifiers : the parameters that suit categories of very many values.
    """

    param_grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    stops_early: bool = False
    gains_from_rows: bool = False
    is_forest: bool = False
    keeps_rows: bool = False
    is_refinable: bool = False
    for_identifiers: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """One entry of the catalogue."""

    kind: Kind
    name: str
    tasks: tuple[Task, ...]
    family: str | None
    cost: Cost
    estimator: type
    traits: Traits

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.estimator) or "").partition("\n\n")[0].replace("\n", " ")

    @cached_property
    def signature(self) -> dict[str, inspect.Parameter]:
        return dict(inspect.signature(self.estimator, eval_str=True).parameters)

    @cached_property
    def nested(self) -> dict[str, Nested]:
        return {
            name: marker
            for name, parameter in self.signature.items()
            for marker in _markers(parameter, Nested)
        }

    @cached_property
    def params(self) -> type[BaseModel]:
        """The parameters that users set, as a pydantic model."""
        fields: dict[str, Any] = {}
        for name, parameter in self.signature.items():
            for info in _markers(parameter, FieldInfo):
                as_spec = Annotated[MethodSpec | None, info]
                annotation = as_spec if name in self.nested else parameter.annotation
                fields[name] = (annotation, parameter.default)
        return create_model(f"{self.estimator.__name__}Params", __base__=Spec, **fields)

    def checked(self, params: dict[str, Any]) -> dict[str, Any]:
        """`params` in their declared types, or an error that names the wrong one."""
        try:
            valid = self.params.model_validate(params)
        except ValidationError as error:
            # Of a union's complaints, the deepest is about the form that was meant.
            first = max(error.errors(), key=lambda fault: len(fault["loc"]))
            known = ", ".join(self.params.model_fields) or "no parameters"
            raise InputError(
                f"Parameter {first['loc'][0]!r} of {self.name!r}: {first['msg']}. "
                f"{self.name!r} takes {known}."
            ) from None
        return {name: getattr(valid, name) for name in valid.model_fields_set}


def _markers(parameter: inspect.Parameter, marker_type: type) -> list[Any]:
    if get_origin(parameter.annotation) is not Annotated:
        return []
    return [item for item in parameter.annotation.__metadata__ if isinstance(item, marker_type)]


def declare(
    kind: Kind,
    name: str,
    *,
    cost: Cost,
    tasks: tuple[Task, ...] = ("classification",),
    family: str | None = None,
    traits: Traits | None = None,
) -> Callable[[Declared], Declared]:
    """Give an estimator class its catalogue entry. Classes for different tasks share a name."""

    def attach(estimator: Declared) -> Declared:
        method = Method(kind, name, tasks, family, cost, estimator, traits or Traits())
        setattr(estimator, "declaration", method)  # noqa: B010
        return estimator

    return attach
