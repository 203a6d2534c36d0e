import numpy as np
import polars as pl
import pytest

from counterpoise.errors import InputError
from counterpoise.labelling import choosing, rows_to_label, with_labels

N_ROWS = 2000


def payments(n_rows=N_ROWS):
    """A table with no target, and the truth: fraud is a `risk` above 2."""
    rng = np.random.default_rng(0)
    risk = rng.normal(size=n_rows).round(3)
    columns = {
        "ref": [f"P{n:06}" for n in range(n_rows)],
        "risk": risk,
        "age": np.where(rng.random(n_rows) < 0.1, np.nan, rng.normal(40, 9, n_rows).round(1)),
        "shop": rng.choice(["north", "south", "web"], n_rows),
    }
    return pl.DataFrame(columns).fill_nan(None), np.where(risk > 2, "fraud", "fine")


FRAME, TRUTH = payments()


def first(label, n, truth=TRUTH):
    return {int(row) + 1: truth[row] for row in np.flatnonzero(truth == label)[:n]}


def offered(found):
    return np.array([row.row for row in found.rows]) - 1


def test_rounds_close_in_on_the_boundary_and_repeat_no_row():
    labels = first("fraud", 5)
    for _ in range(4):
        found = rows_to_label(FRAME, labels=labels)
        assert not labels.keys() & {row.row for row in found.rows}
        labels |= {row.row: TRUTH[row.row - 1] for row in found.rows}

    assert len(labels) == 85
    assert (found.classes, sum(found.counts)) == (["fine", "fraud"], 65)
    assert [row.why for row in found.rows] == ["uncertain"] * 16 + ["random"] * 4
    # Of random rows, the median is 2 away.
    assert np.median(np.abs(FRAME["risk"].to_numpy()[offered(found)] - 2)) < 0.4


def test_a_round_follows_a_curved_boundary():
    points = np.random.default_rng(0).normal(size=(N_ROWS, 4))
    radii = np.linalg.norm(points, axis=1)
    truth = np.where(radii > 2.5, "far", "near")
    labels = first("far", 40, truth) | first("near", 60, truth)

    found = rows_to_label(pl.DataFrame(points), labels=labels, top=50, random_share=0)

    # With a line beside the forest, they are 0.46 away.
    assert np.abs(radii[offered(found)] - 2.5).mean() < 0.35


def test_with_only_rare_labels_both_classes_are_offered():
    found = rows_to_label(FRAME, labels=first("fraud", 5))

    assert {row.why for row in found.rows} == {"similar", "random"}
    assert 3 <= (TRUTH[offered(found)] == "fraud").sum() <= 12


@pytest.mark.parametrize("n_ordinary", [0, 40])
def test_with_no_rare_label_unusual_rows_bring_the_first(n_ordinary):
    found = rows_to_label(FRAME, labels=first("fine", n_ordinary))

    unusual = [row.row - 1 for row in found.rows if row.why == "unusual"]
    assert (len(unusual), found.n_unlabelled) == (10, N_ROWS - n_ordinary)
    assert "fraud" in TRUTH[unusual]


def test_words_guide_the_choice():
    rng = np.random.default_rng(0)
    words = [f"{a}{b}" for a in ("ka", "lo", "mi", "su") for b in ("ba", "de", "fi", "go", "hu")]
    truth = np.where(np.arange(600) % 30 == 0, "spam", "ham")
    notes = [
        " ".join(rng.choice(words, 8)) + " win cash" * (is_ == "spam") for is_ in truth.tolist()
    ]

    found = rows_to_label({"note": notes}, labels=first("spam", 5, truth))

    assert (truth[offered(found)] == "spam").sum() >= 8


def test_among_many_classes_a_round_is_spread_over_many():
    x = np.random.default_rng(0).uniform(0, 30, 3000)
    is_central = np.abs(x % 1 - 0.5) < 0.05
    kinds = [f"kind {int(v)}" if known else None for v, known in zip(x, is_central, strict=True)]

    found = rows_to_label({"x": x, "kind": kinds}, "kind", random_share=0)

    assert len(found.classes) == 30
    assert len(set(x[offered(found)].astype(int))) >= 8


def test_copies_of_one_row_do_not_fill_a_round():
    x = np.r_[np.linspace(-3, 3, 200), np.zeros(30)]
    labels = {1: "a", 60: "a", 95: "a", 106: "b", 140: "b", 200: "b"}

    assert (offered(rows_to_label({"x": x}, labels=labels, random_share=0)) >= 200).sum() <= 1


def test_a_large_table_is_sampled_and_rows_keep_their_numbers(monkeypatch):
    monkeypatch.setattr(choosing, "MAX_CANDIDATES", 300)
    monkeypatch.setattr(choosing, "MAX_LEARNT_ROWS", 30)

    found = rows_to_label(FRAME, labels=first("fraud", 10) | first("fine", 100))

    assert "candidates_sampled" in [warning.code for warning in found.warnings]
    for row in found.rows:
        assert row.cells == FRAME.row(row.row - 1, named=True) | {"label": None}
        assert row.id == row.cells["ref"]


def test_skipped_rows_are_not_offered_again_and_the_last_rows_all_are():
    found = rows_to_label(FRAME[:6], labels={1: "fine", 2: None, 3: "fraud"})

    assert sorted(offered(found)) == [3, 4, 5]
    assert rows_to_label(FRAME[:2], labels={1: "a", 2: None}).to_frame().is_empty()


def test_a_fair_sample_is_all_random():
    found = rows_to_label(FRAME, labels=first("fraud", 5), random_share=1, top=500)

    assert {row.why for row in found.rows} == {"random"}
    assert (TRUTH[offered(found)] == "fraud").mean() < 0.05


def test_a_sheet_saved_by_a_spreadsheet_fills_the_target(tmp_path):
    table = FRAME.with_columns(pl.Series("fraud", [1, *[None] * (N_ROWS - 1)]))
    sheet = rows_to_label(table, "fraud", top=3).to_frame()
    assert sheet.columns == ["_row", "fraud", "ref", "risk", "age", "shop"]
    filled = sheet.with_columns(pl.Series("fraud", [" 1", "0", None])).rename(str.upper)
    filled.write_csv(path := tmp_path / "sheet.csv", separator=";", include_bom=True)

    cells = with_labels(table, "fraud", labels=path).frame["fraud"]

    assert cells.gather([0, *(sheet["_row"] - 1)]).to_list() == [1, 1, 0, None]
    assert cells.count() == 3


@pytest.mark.parametrize(
    ("target", "labels", "message"),
    [
        ("risks", {}, "Did you mean 'risk'"),
        ("risk", {}, "holds classes"),
        ("label", {N_ROWS + 1: "a"}, "of only 2,000 rows"),
        ("label", {"_row": [1], "label": ["a"], "ref": ["P000005"]}, "that row has 'P000000'"),
        ("label", {"_row": [1], "fraud": ["a"]}, "lacks the column 'label'"),
        ("label", {"_row": [None], "label": ["a"]}, "no row number"),
    ],
)
def test_mistakes_are_named(target, labels, message):
    with pytest.raises(InputError, match=message):
        rows_to_label(FRAME, target, labels=labels)


@pytest.mark.parametrize(
    ("own", "answers", "n_marked"),
    [
        ("x" * 12, "xoo", 12),
        ("x" * 12, "ooo", 12),
        ("", "x" * 12 + "oxo", 12),
        ("x" * 9, "xoo", 0),
        ("x" * 12 + "o", "xoo", 0),
        ("", "x" * 12 + "ooo", 0),
        ("", "o" * 12 + "xoo", 0),
        ("x" * 12, "", 0),
        ("", "", 0),
    ],
)
def test_only_an_opening_list_of_a_rare_class_is_marked_as_known(own, answers, n_marked):
    table = FRAME.with_columns(pl.Series("label", [*own, *[None] * (N_ROWS - len(own))], pl.String))

    frame = with_labels(table, labels=dict(enumerate(answers, start=len(own) + 1))).frame

    marks = frame.get_column("_known_case", default=pl.Series([False]))
    assert marks.arg_true().to_list() == [*range(n_marked)]
