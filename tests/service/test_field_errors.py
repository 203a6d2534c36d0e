"""A refused request names each wrong field once, in its sentence and in `errors`."""

import pytest
from pydantic import TypeAdapter, ValidationError

from counterpoise.decision import Rule
from counterpoise_service.errors.problems import input_error, problem_of


@pytest.mark.parametrize(
    ("prevalence", "code", "limit"), [(7, "less_than", 1), ("most", "float_parsing", None)]
)
def test_a_field_of_several_types_is_named_once_by_what_is_wrong(prevalence, code, limit):
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(Rule).validate_python({"rule": "f_beta", "prevalence": prevalence})

    problem = problem_of(input_error(caught.value))

    assert [(e.path[-1], e.code, e.limit) for e in problem.errors] == [("prevalence", code, limit)]
    assert problem.detail.count("prevalence") == 1 and "constrained" not in problem.detail
