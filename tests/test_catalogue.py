from pathlib import Path

import pytest

from counterpoise import catalogue
from counterpoise.errors import InputError
from counterpoise.method import MethodSpec
from counterpoise_service.cli.methods import manual_page

DOCS = Path(__file__).parents[1] / "docs"


def build(kind, name, **params):
    spec = MethodSpec(name=name, params=params)
    return catalogue.build(kind, spec, "classification", random_state=7, unrelated=1)


def test_the_page_of_methods_is_current():
    is_current = (DOCS / "reference/methods.md").read_text() == manual_page()

    assert is_current, "Run: uv run counterpoise methods > docs/reference/methods.md"


def test_a_nested_method_gets_its_parameters_and_the_seed():
    inner = build(
        "resampler", "kinos", oversampler={"name": "smote", "params": {"k": 2}}
    ).oversampler

    assert (type(inner).__name__, inner.k, inner.random_state) == ("SMOTE", 2, 7)


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("smoke", {}, "no resampler 'smoke'.*smote"),
        ("smogn", {}, "no resampler 'smogn' for classification"),
        ("smote", {"k": 0}, "'k' of 'smote'"),
        ("smote", {"neighbours": 3}, "'neighbours' of 'smote'"),
        ("smote", {"random_state": 3}, "'random_state' of 'smote'"),
        ("kinos", {"oversampler": {"name": "tomek"}}, "family 'oversampler'"),
    ],
)
def test_a_wrong_method_is_refused_with_its_cause(name, params, message):
    with pytest.raises(InputError, match=message):
        build("resampler", name, **params)


def test_nesting_past_the_limit_is_refused():
    spec = {"name": "linear"}
    for _ in range(catalogue.MAX_NESTING):
        spec = {"name": "under_bagging", "params": {"learner": spec}}

    with pytest.raises(InputError, match="nested"):
        build("learner", spec["name"], **spec["params"])
