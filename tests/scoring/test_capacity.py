"""Reasons, flagged rows and the top N of a batch, against the same done by hand on all its rows."""

from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from counterpoise import train
from counterpoise.batches import Batch
from counterpoise.errors import InputError, TableError
from counterpoise.scoring import Answers, Selection, Top, shortlist
from tests.scoring.cases import blended, mixed_frame


def rows_of(n_rows=200):
    rng, start = np.random.default_rng(0), datetime(2025, 3, 1)
    moments = [start + timedelta(hours=int(hour)) for hour in rng.integers(96, size=n_rows)]
    frame = mixed_frame(n_rows=n_rows // 2, seed=3)[0]
    # Every row comes twice, so that there are ties.
    return pl.concat([frame, frame]).with_columns(
        time=pl.Series(moments), amount=rng.integers(1, 500, n_rows)
    )


def scored(frame, model=None, size=37, keep=(), **selection):
    batch = Batch(model or blended(), frame.columns, keep, None, Selection(**selection))
    return pl.concat(batch.score(lambda: frame.iter_slices(size))), batch.report


def everything(frame):
    return scored(frame, keep=["time", "ward", "amount"])[0].with_row_index("row", 1)


def test_reasons_are_the_largest_pushes_of_the_explanation_with_the_rows_own_values():
    model, rows = blended(), rows_of(80).to_dicts()
    rows.append(rows[0] | {"dose": 4, "town": "unheard of", "age": None})

    reasons, explained = model.reasons(rows, 6), model.explain(rows).rows

    assert [bool(own) for own in reasons] == (model.predict(rows) == "mid").tolist()
    assert reasons[-1][0].value == 4
    for row, own, explanation in zip(rows, reasons, explained, strict=True):
        pushes = [(name, part) for name, part in explanation.contributions.items() if part > 0]
        assert not own or [(r.column, r.contribution) for r in own] == pushes
        assert all(reason.value == row[reason.column] for reason in own)


def test_an_alert_for_a_low_value_has_the_reasons_that_lowered_it():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(400, 2)), ["cold", "noise"])
    frame = frame.with_columns(crop=50 - pl.col("cold").exp() + rng.normal(size=400) / 10)
    model = train(frame, "crop", pipeline={"learner": {"name": "linear"}}).model

    ((reason, *_),) = model.reasons([{"cold": 6, "noise": 0}])

    assert (reason.column, reason.value) == ("cold", 6)
    assert reason.contribution < -1


def test_only_flagged_rows_come_back_with_their_numbers():
    frame = rows_of()

    found, report = scored(frame, only_flagged=True)

    expected = everything(frame).filter(label="mid").select(found.columns)
    assert_frame_equal(found, expected, check_dtypes=False)
    assert (report.n_rows, report.n_flagged, report.n_returned) == (200, len(found), len(found))
    assert report.n_by_label == {"low": 200 - len(found), "mid": len(found)}


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("amount", [None, "amount"])
@pytest.mark.parametrize("per", [[], ["time"], ["ward", "time"]])
def test_the_top_rows_are_those_of_sorting_the_whole_table(per, amount, as_text, monkeypatch):
    monkeypatch.setattr(shortlist, "RANKED_AT_ONCE", 50)
    frame, top = rows_of(), Top(n=5, per=per, amount=amount)
    groups = {}
    for row in everything(frame).to_dicts():
        key = tuple(row[name].date() if name == "time" else row[name] for name in per)
        groups.setdefault(key, []).append(
            (-row["probability_mid"] * row.get(amount, 1), row["row"])
        )
    expected = {
        number: rank
        for own in groups.values()
        for rank, (_, number) in enumerate(sorted(own)[:5], 1)
    }
    given = frame.cast(pl.String) if as_text else frame

    found = scored(given, top=top)[0]

    assert dict(found["row", "rank"].rows()) == expected
    assert set(per) <= set(found.columns)
    mask = top.mask(Answers.for_rows(blended(), given, blended().policy), given)
    assert set(np.flatnonzero(mask) + 1) == set(expected)


@pytest.mark.parametrize("selection", [{}, {"only_flagged": True}, {"top": 7}])
def test_a_batchs_reasons_stay_with_their_rows_past_a_bad_one(selection):
    good = rows_of(80)
    frame = good.with_columns(good["dose"].cast(pl.String).scatter(2, "unknown!"))

    found = scored(frame, reasons=2, **selection)[0]

    numbers = found["row"] if selection else range(1, 81)
    expected = blended().reasons(good, 2)
    expected[2] = []
    assert found["reason_1"].count() >= 7
    for number, row in zip(numbers, found.to_dicts(), strict=True):
        first = next(iter(expected[number - 1]), None)
        assert row["reason_1"] == (first and first.column)
        assert row["reason_1_contribution"] == (first and first.contribution)


@pytest.mark.parametrize("selection", [{}, {"top": 3}])
def test_a_batch_without_a_flagged_row_still_has_its_columns(selection):
    calm = rows_of().filter(pl.col("dose") < -1)

    found = scored(calm, only_flagged=True, reasons=1, **selection)[0]

    assert found.height == 0
    assert found.columns[-3:] == ["reason_1", "reason_1_value", "reason_1_contribution"]


def test_a_row_without_an_amount_ranks_last_and_is_reported():
    frame = rows_of(20)
    riskiest = scored(frame, top=1)[0]["row"][0]
    frame = frame.with_columns(frame["amount"].scatter(riskiest - 1, None))

    found, report = scored(frame, top={"n": 20, "amount": "amount"})

    assert found["row", "expected_loss"].row(-1) == (riskiest, None)
    assert [warning.code for warning in report.warnings] == ["amount_missing_in_ranking"]


def test_a_ranking_that_cannot_be_made_names_its_cause():
    frame = rows_of()
    with pytest.raises(InputError, match="needs `amount`"):
        scored(frame, top={"n": 1, "by": "expected_loss"})
    with pytest.raises(InputError, match="'day'"):
        scored(frame, top={"n": 1, "per": "day"})
    with pytest.raises(TableError, match="Row 101, column 'amount'"):
        scored(
            frame.with_columns(frame["amount"].cast(pl.String).scatter(100, "lots")),
            top={"n": 1, "amount": "amount"},
        )


def test_days_are_local():
    times = ["2025-03-01T23:30:00+09:00", "2025-03-02T00:30:00+09:00", "2025-03-02T20:00:00+09:00"]
    frame = pl.concat([rows_of(2)[:1]] * 3).with_columns(time=pl.Series(times))

    assert scored(frame, top={"n": 1, "per": "time"})[0]["row"].to_list() == [1, 2]
