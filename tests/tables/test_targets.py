import pytest

from counterpoise.errors import InputError
from counterpoise.tables import as_table, class_target, infer_task, number_target, read_table
from tests.fixtures.notices import fields


@pytest.mark.parametrize(
    "labels", [[0, 1], [False, True], ["0", "1"], ["no", "yes"], [0.5, 1.5], [2, 10]]
)
def test_labels_keep_their_type_and_the_rarest_is_positive(labels):
    target = class_target(as_table({"y": [labels[1], labels[0], labels[1]]}), "y")

    assert [(type(label), label) for label in target.classes] == [(type(x), x) for x in labels]
    assert (target.y.tolist(), target.positive, target.counts.tolist()) == ([1, 0, 1], 0, [1, 2])


def test_spellings_of_a_label_are_merged_and_reported():
    target = class_target(as_table({"y": ["Yes", "no", "yes ", "Yes", "no", "no", "no"]}), "y")

    assert (target.classes, target.counts.tolist()) == (["Yes", "no"], [3, 4])
    assert "'Yes', 'yes '" in target.warnings[0]


def test_rows_without_a_target_are_left_out_and_reported():
    table = read_table(b"x,label,amount\n1,a,1.5\n2,,inf\n3,b,\n4,NA,2\n")

    labels, numbers = class_target(table, "label"), number_target(table, "amount")

    assert (labels.rows.tolist(), numbers.rows.tolist()) == ([0, 2], [0, 3])
    assert numbers.y.tolist() == class_target(table, "amount").classes == [1.5, 2]
    assert fields(labels.warnings, "rows_without_target") == [{"column": "label", "n_rows": 2}]
    assert "row 2" in labels.warnings[0]


@pytest.mark.parametrize("positive", [1, 1.0, "1", " 1.0", True])
def test_the_positive_class_is_found_however_it_is_spelt(positive):
    assert class_target(as_table({"y": [0, 1, 1]}), "y", positive).positive == 1


def test_an_unusable_target_says_why():
    table = as_table({"one": ["a", "A"], "two": ["a", "b"]})

    with pytest.raises(InputError, match="only the class"):
        class_target(table, "one")
    with pytest.raises(InputError, match="an empty cell means the other class"):
        class_target(as_table({"ticked": ["x", None]}), "ticked")
    with pytest.raises(InputError, match=r"no class 'c'\. The classes are 'a', 'b'"):
        class_target(table, "two", "c")
    with pytest.raises(InputError, match="Row 1, column 'two': 'a' is not a number"):
        number_target(table, "two")
    with pytest.raises(InputError, match="Did you mean 'two'"):
        infer_task(table, "Two")


@pytest.mark.parametrize(
    ("values", "task", "is_stated"),
    [
        (["a", "b", "c"], "classification", False),
        ([0.0, 1.0], "classification", False),
        ([1, 2, 3], "classification", True),
        ([0.5, 1.5, 2.5], "regression", True),
        (list(range(100)), "regression", True),
    ],
)
def test_the_task_follows_the_target_and_a_guess_is_stated(values, task, is_stated):
    found, statement = infer_task(as_table({"y": values}), "y")

    assert (found, statement is not None) == (task, is_stated)
