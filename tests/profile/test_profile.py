import json
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from counterpoise.errors import InputError
from counterpoise.profile import MEASURES, Profile, ProfileSpec, profile
from counterpoise.profile.report.values import profile_and_rows
from counterpoise.tables import as_table
from counterpoise.types import no_progress

TOY = {
    "x": [0.0, 1.1, 2.3, 3.6, 5, 6.5, 8.1, 9.8, 11.6, 13.5, 2.9, 15, 17.1, 19.3, 21.6],
    "y": ["common"] * 10 + ["rare"] * 5,
}


def run(columns, **options):
    result = profile(as_table(pl.DataFrame(columns)), ProfileSpec(target="y", **options))
    # Refuses NaN and infinity.
    json.dumps(result.model_dump(), allow_nan=False)
    return result


def shifted(n_rows, shift, every=10):
    y = np.arange(n_rows) % every == 0
    a, b = np.random.default_rng(0).normal(size=(2, n_rows)) + shift * y
    return {"a": a, "b": b, "y": y}


def test_example_types_equal_those_worked_out_for_a_toy_table():
    result = run(TOY)

    assert [row.type for row in result.row_types[10:]] == ["outlier"] + ["borderline"] * 4
    assert result.example_types == {"safe": 0, "borderline": 0.8, "rare": 0, "outlier": 0.2}
    assert result.classes == {"common": 10, "rare": 5}
    assert (result.positive, result.imbalance_ratio) == ("rare", 2)
    assert Profile.model_validate_json(result.model_dump_json()) == result


def test_an_isolated_pair_is_rare():
    x = [*range(40), 10.4, 10.6]

    result = run({"x": np.array(x, float), "y": [0] * 40 + [1, 1]})

    assert result.example_types["rare"] == 1


def test_rows_keep_their_numbers_when_some_have_no_label():
    result = run({"x": [50.0, *TOY["x"]], "y": [None, *TOY["y"]]})

    assert [row.row for row in result.row_types if row.type == "outlier"] == [12]
    assert "rows_without_target" in [warning.code for warning in result.warning_details]


@pytest.mark.parametrize(("shift", "word"), [(3, "easy"), (1.4, "overlap"), (0, "scattered")])
def test_findings_name_the_kind_of_difficulty(shift, word):
    findings = " ".join(run(shifted(1500, shift)).findings)

    assert [kind for kind in ("easy", "overlap", "scattered") if kind in findings] == [word]


def test_a_class_that_idle_columns_hide_is_not_called_scattered():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 60))
    y = X[:, 0] + X[:, 1] + 0.4 * rng.normal(size=900) > 2.2

    findings = " ".join(run(pl.DataFrame(X).with_columns(y=y).to_dict()).findings)

    assert "Rules work better" in findings


def test_the_findings_on_a_number_speak_of_no_class_or_label():
    x, noise = np.random.default_rng(0).normal(size=(2, 800))
    table = as_table({"x": x, "y": 1e6 * np.exp(x + noise / 3)})

    findings = " ".join(profile_and_rows(table, ProfileSpec(target="y"), no_progress)[0].findings)

    assert re.search(r"off by \d,\d\d0,000 ", findings)
    assert not re.search("class|label", findings)


def test_a_nearly_unique_category_does_not_make_random_labels_look_learnable():
    columns = shifted(600, 0, every=20)
    columns["code"] = [f"k{n}" for n in np.random.default_rng(1).integers(900, size=600)]
    table = as_table(pl.DataFrame(columns), types={"code": "category"})

    result = profile(table, ProfileSpec(target="y"))

    assert result.example_types["safe"] == 0
    assert result.complexity_by_class["true"]["L2"] > 0.9


def test_tiny_classes_are_all_kept_and_undefined_figures_say_why():
    y = np.repeat(list("abcdef"), [100, 80, 60, 6, 2, 1])
    x = np.random.default_rng(0).normal(size=len(y))

    result = run({"x": x, "y": y})

    assert list(result.classes.values()) == [100, 80, 60, 6, 2, 1]
    assert None not in result.complexity.values()
    assert set(result.complexity_by_class["f"].values()) == {None}
    assert "one row" in result.undefined["complexity_by_class.f"]
    assert {w.code: w.fields for w in result.warning_details}["no_safe_rows"] == {
        "classes": ["e", "f"]
    }


@pytest.mark.parametrize(
    "columns",
    [
        {"x": [1.0, 2], "y": [0, 1]},
        {"x": [1.0, 2, 3, 4], "y": [0, 0, 0, 1]},
        {"x": [1.0, 1, 2, 2], "y": [0, 1, 0, 1]},
        {"x": [1.0, None, 1, None, 1, 1], "y": [0, 1, 0, 1, 0, 0]},
        {"x": ["a", "b", None, "a", "b", "a"], "k": [1] * 6, "y": [0, 1, 0, 1, 0, 0]},
        {"x": [1e150, -1e150, 0, 1e-300, float("inf"), 3], "y": [0, 1, 0, 1, 0, 0]},
    ],
)
def test_degenerate_tables_give_finite_figures(columns):
    result = run(columns)

    assert list(result.complexity) == list(MEASURES)
    assert (None in result.complexity.values()) == ("complexity" in result.undefined)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"x": [1, 1, 1, 1], "y": [0, 0, 1, 1]}, {}, "varies"),
        (TOY, {"ignore": ["X"]}, "Did you mean 'x'"),
        (TOY, {"positive": "odd"}, "no class 'odd'"),
        ({"x": np.arange(300.0), "y": np.arange(300)}, {}, "300 different values"),
    ],
)
def test_impossible_requests_name_their_cause(columns, options, message):
    with pytest.raises(InputError, match=message):
        run(columns, **options)


def test_a_large_table_with_text_is_sampled_by_class_and_keeps_its_rare_rows():
    rng = np.random.default_rng(0)
    y = np.arange(25_000) % 100 == 0
    words = rng.choice(["red", "green", "blue", "slow", "late", "fine"], size=(len(y), 3))
    notes = [
        " ".join(row) + " refund now" * rare for row, rare in zip(words, y.tolist(), strict=True)
    ]

    result = run({"note": notes, "x": rng.normal(size=len(y)), "y": y})

    assert result.sample.classes == {"false": 1750, "true": 250}
    assert not result.sample.is_whole_table
    assert result.complexity_spread["density"].sampling > 0
    assert result.example_types["safe"] > 0.9
    assert "profile_sampled" in [warning.code for warning in result.warning_details]


def test_the_picture_parts_classes_that_differ_in_a_column_of_small_variance():
    columns = shifted(600, 0)
    columns["tiny"] = (columns["y"] * 8 + np.random.default_rng(1).normal(size=600)) / 1000

    picture = run(columns).projection

    rare, common = ([p.x for p in picture.points if p.label is kind] for kind in (True, False))
    assert min(rare) > max(common)
    assert picture.x_columns[0] == "tiny"


def test_the_same_seed_gives_the_same_profile():
    columns = shifted(900, 1.5)

    assert run(columns, sample_size=300) == run(columns, sample_size=300)


def test_requests_and_results_import_no_heavy_library():
    code = (
        "import sys; from counterpoise.profile import Profile, ProfileSpec, check_profile;"
        "assert not {'sklearn', 'scipy', 'numba'} & set(sys.modules)"
    )

    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(("centre", "step"), [(1e15, 0.125), (0.0, 1e-200)])
def test_a_target_of_minute_differences_is_described(centre, step):
    steps = np.array([0, 1, 2, 2, 3, 3, 3, 3, 4, 4, 5, 6] * 5)
    table = as_table({"x": np.arange(60.0), "y": centre + step * steps})

    found, _ = profile_and_rows(table, ProfileSpec(target="y", task="regression"), no_progress)

    assert sum(found.relevance.bin_counts) == 60
    assert 0 < found.rare_share < 1


def test_a_column_too_minute_to_have_a_spread_is_described():
    found = run(TOY | {"x": [x * 1e-200 for x in TOY["x"]]})

    assert found.classes == {"common": 10, "rare": 5}
