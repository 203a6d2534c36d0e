"""Models with history, from a raw log to the scores of later rows."""

import warnings
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from polars import col
from sklearn.metrics import average_precision_score, r2_score

from counterpoise.batches import Batch
from counterpoise.errors import DamagedModelError, InputError, TableError
from counterpoise.history import State
from counterpoise.notices import code_of
from counterpoise.profile import ProfileSpec
from counterpoise.scoring import Model
from counterpoise.search import TrainSpec, characterize, train
from counterpoise.tables import as_table
from counterpoise_service.samples.recipes import cards

BOOSTER = {"learner": {"name": "gradient_boosting", "params": {"n_estimators": 40}}}
LINEAR = {"learner": {"name": "linear"}}


def trained_on(frame, target, pipeline=LINEAR, **options):
    return train(as_table(frame), TrainSpec(target=target, pipeline=pipeline, **options))


def codes(model, rows):
    return [code_of(warning) for warning in model.encode(rows).warnings]


@pytest.fixture(scope="module")
def log():
    return cards(np.random.default_rng(1)).with_columns(col("paid_at").str.to_datetime())


@pytest.fixture(scope="module")
def later(log):
    return log[9_000:]


@pytest.fixture(scope="module")
def trained(log):
    return trained_on(
        log[:9_000], "fraud", BOOSTER, history={"label_delay": 2, "windows": [0.2, 3, 14]}
    )


@pytest.fixture(scope="module")
def model(trained):
    return Model.from_bytes(trained.model.to_bytes()).warm()


def test_history_finds_fraud_that_no_row_shows(log, later, trained, model):
    plain = trained_on(log[:9_000], "fraud", BOOSTER).model
    is_fraud = later["fraud"] == "yes"

    with warnings.catch_warnings(action="error"):
        found = average_precision_score(is_fraud, model.predict_proba(later)[:, 1])

    assert found > 2 * average_precision_score(is_fraud, plain.predict_proba(later)[:, 1])
    summary = trained.report.history
    assert (summary.time, sorted(summary.entities)) == ("paid_at", ["card", "terminal"])
    assert set(summary.features) < set(trained.report.importance)
    assert {c.name for c in model.columns} == set(log.columns)


def test_the_stored_past_is_all_that_the_features_need(log, later, model):
    definition = model.history.definition
    whole = State(definition, definition.read(log)).features(definition.read(later))

    assert len(model.history.times) < 4_000
    assert_array_equal(model.encode(later).X, model.encode(later, features=whole).X)


def test_scores_ignore_order_later_rows_and_labels_not_yet_due(later, model):
    expected = model.predict_proba(later)
    order = np.random.default_rng(0).permutation(len(later))
    is_due = col("paid_at") <= col("paid_at").max() - timedelta(days=2)
    flipped = later.with_columns(fraud=pl.when(is_due).then("fraud").otherwise(pl.lit("yes")))

    assert_array_equal(model.predict_proba(later[order]), expected[order])
    assert_array_equal(model.predict_proba(later[:700].to_dicts()), expected[:700])
    assert_array_equal(model.predict_proba(later[:1].drop("fraud").to_dicts()), expected[:1])
    assert_array_equal(model.predict_proba(flipped), expected)


def test_rows_that_the_past_holds_do_not_count_twice(log, later, model):
    assert "history_before_end" in codes(model, log)
    assert_array_equal(model.encode(log).X[9_000:], model.encode(later).X)


@pytest.mark.parametrize("size", [250, 3_000])
def test_a_batch_scores_alike_however_it_is_cut(later, model, size):
    rows = later.reverse().with_columns(col("paid_at").dt.to_string("%F %T"))
    rows[0, "paid_at"] = None
    batch = Batch(model, rows.columns)

    scored = pl.concat(batch.score(lambda: rows.iter_slices(size)))

    assert_array_equal(scored["probability_yes"][1:], model.predict_proba(rows[1:])[:, 1])
    assert [(bad.row, "no time" in bad.error) for bad in batch.report.bad_rows] == [(1, True)]


def test_a_stale_past_is_never_silent(later, model):
    next_year = later[:5].with_columns(col("paid_at") + timedelta(days=365))

    assert "history_stale" in codes(model, later[1_000:])
    assert "history_labels_stale" in codes(model, later.drop("fraud"))
    with pytest.warns(UserWarning, match="The past is stale"):
        model.predict(later[400:401])
    with pytest.raises(InputError, match="past is too stale"):
        model.predict(next_year)
    with pytest.raises(TableError, match="Row 1 has no time in 'paid_at'"):
        model.predict([later.row(0, named=True) | {"paid_at": None}])


def test_features_are_chosen_without_the_labels_of_held_out_rows(log, trained):
    first_tested = 9_000 - trained.report.validation.n_rows
    labels = log["fraud"][:9_000]
    shuffled = pl.concat([labels[:first_tested], labels[first_tested:].shuffle(seed=0)])
    history = trained.model.lineage["settings"]["history"]

    again = trained_on(log[:9_000].with_columns(shuffled), "fraud", history=history)

    assert again.report.history.features == trained.report.history.features


def test_without_a_delay_no_label_is_read_or_kept(log):
    model = trained_on(log[:5_000], "fraud", history={}).model

    assert "fraud" not in [column.name for column in model.columns]
    assert np.isnan(model.history.labels).all()


def test_a_damaged_past_is_refused(model):
    past = model.history
    for change in ({"keys": past.keys[:, :1]}, {"times": past.times[::-1]}):
        with pytest.raises(DamagedModelError):
            replace(past, **change)
    feature = past.described["features"][0] | {"by": ["nobody"]}
    with pytest.raises(ValueError, match="needs its keys"):
        replace(past, described=past.described | {"features": [feature]})


def test_the_profile_of_a_log_measures_the_gain_and_gives_the_request(log):
    found = characterize(as_table(log), ProfileSpec(target="fraud", sample_size=200))

    trial = found.history_trial
    assert trial.helps and trial.finding in found.findings
    assert trial.without_history < trial.with_history < trial.with_labels
    assert sorted(TrainSpec(target="fraud", **trial.request).history.entities) == [
        "card",
        "terminal",
    ]


def engines(first, stop):
    """Each has its own level of heat, which rises by 2 before it fails."""
    rng, parts = np.random.default_rng(first), []
    for engine in range(first, stop):
        left = np.arange(rng.integers(30, 90))[::-1]
        heat = rng.normal(0, 3) + 2 * (left < 6) + rng.normal(0, 0.4, len(left))
        cycles = np.arange(len(left)) + 1
        parts.append(
            pl.DataFrame({"engine": engine, "cycle": cycles, "heat": heat, "fails": left < 6})
        )
    return pl.concat(parts)


def test_entities_with_their_own_clocks_are_held_out_whole_and_kept_apart():
    trained = trained_on(engines(0, 40), "fails", BOOSTER, time="cycle", history={})
    model, new = trained.model, engines(100, 115)
    expected = model.predict_proba(new)

    assert (trained.report.validation.scheme, trained.report.history.own_clock) == ("grouped", True)
    assert average_precision_score(new["fails"], expected[:, 1]) > 0.9
    alone = new["engine"] == 103
    assert_array_equal(model.predict_proba(new.filter(alone)), expected[alone.to_numpy()])
    reused = new.with_columns(col("engine") - 100)
    assert codes(model, reused) == ["history_entity_restarted"]
    assert_array_equal(model.encode(reused).X, model.encode(new).X)
    assert codes(model, new[20:21]) == ["history_stale"]


def test_a_numeric_target_is_learnt_from_places_text_and_earlier_values():
    rng, n = np.random.default_rng(0), 2_400
    shop, day = rng.integers(40, size=n), np.sort(rng.uniform(1_000, 1_120, n))
    level = rng.normal(0, 1, (40, 121)).cumsum(axis=1)[shop, day.astype(int) - 1_000]
    frame = pl.DataFrame(
        {
            "day": day,
            "shop": [f"shop {number}" for number in shop],
            "lat": 50 + rng.random(40)[shop],
            "lon": 8 + rng.random(40)[shop],
            "note": [" ".join(rng.choice(list("abcdefgh"), 9) + "word") for _ in range(n)],
            "sales": level + rng.normal(0, 0.5, n),
        }
    )
    history = {"entities": ["shop"], "label_delay": 1}

    trained = trained_on(
        frame[:2_000], "sales", time="day", coordinates=["lat", "lon"], history=history
    )

    model = Model.from_bytes(trained.model.to_bytes())
    assert model.encoder.is_sparse and trained.report.validation.scheme == "time"
    assert r2_score(frame["sales"][2_000:], model.predict(frame[2_000:])) > 0.9
    assert_allclose(model.predict(frame[2_000:2_001]), model.predict(frame[2_000:])[:1])


def test_a_linked_entity_is_known_by_its_record_in_the_other_role():
    rng, n = np.random.default_rng(0), 3_000
    payer, payee = rng.integers(300, size=(2, n))
    paid = {}
    is_bad = []
    for step, (one, other) in enumerate(zip(payer, payee, strict=True)):
        is_bad.append(step - paid.get(one, -99) < 30)
        paid[other] = step
    names = np.array([f"account {number}" for number in range(300)])
    frame = pl.DataFrame(
        {"step": range(n), "payer": names[payer], "payee": names[payee], "bad": is_bad}
    )

    trained = trained_on(
        frame[:2_400], "bad", BOOSTER, time="step", history={"entities": ["payer", "payee"]}
    )

    assert trained.report.history.links == [("payer", "payee")]
    assert next(iter(trained.report.importance)).startswith("time since this payer's (as payee)")
    assert (
        average_precision_score(is_bad[2_400:], trained.model.predict_proba(frame[2_400:])[:, 1])
        > 0.95
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"history": {}}, "Name it as `time`"),
        ({"history": {"entities": ["crad"]}}, "no column 'crad'"),
        ({"history": {"entities": ["fraud"]}}, "cannot be the target"),
        ({"history": {}, "validation": "shuffled"}, "neither"),
    ],
)
def test_a_request_that_cannot_work_says_why(log, options, message):
    with pytest.raises(ValueError, match=message):
        trained_on(log.drop("paid_at").sample(2_000, shuffle=True, seed=0), "fraud", **options)


def test_a_few_machines_that_report_together_are_entities_and_noise_is_no_gain():
    rng, hours = np.random.default_rng(0), np.arange(400).astype("datetime64[h]")
    frame = pl.DataFrame(
        {
            "at": np.repeat(hours, 3).astype("datetime64[us]"),
            "line": ["north", "south", "east"] * 400,
            "shift": rng.choice(["a", "b", "c"], 1_200),
            "load": rng.normal(size=1_200),
            "fault": rng.random(1_200) < 0.2,
        }
    )

    trial = characterize(
        as_table(frame), ProfileSpec(target="fault", sample_size=200)
    ).history_trial

    assert (trial.request["history"]["entities"], trial.helps) == (["line"], False)


def test_a_card_far_from_home_is_found_from_its_latitude_and_longitude():
    rng, n = np.random.default_rng(0), 2_000
    card, is_away = rng.integers(50, size=n), rng.random(n) < 0.08
    home = rng.uniform([-50, -170], [60, 170], (50, 2))
    north, east = (
        home[np.where(is_away, rng.integers(50, size=n), card)] + rng.normal(0, 0.1, (n, 2))
    ).T
    frame = pl.DataFrame(
        {"step": range(n), "card": card, "shop_lat": north, "shop_lon": east, "away": is_away}
    )

    trained = trained_on(frame, "away", BOOSTER, time="step", history={"entities": ["card"]})

    assert any(name.startswith("distance from") for name in [*trained.report.importance][:3])
    assert trained.report.metrics["average_precision"].value > 0.9
    definition = trained.model.history.definition
    paris_to_london = definition.space.points(np.array([[48.857, 2.352], [51.507, -0.128]]))
    assert np.linalg.norm(np.diff(paris_to_london, axis=0)) == pytest.approx(344, abs=1)


@pytest.mark.parametrize("month", [col("paid_at").dt.month(), col("paid_at").dt.to_string("%B")])
def test_a_date_in_parts_gives_the_features_of_the_whole_date(log, month):
    dated = log[:6_000].with_columns(col("paid_at").dt.truncate("1h"))
    at = col("paid_at").dt
    in_parts = dated.with_columns(year=at.year(), month=month, day=at.day(), hour=at.hour())
    in_parts = in_parts.drop("paid_at")

    trained = trained_on(in_parts[:5_000], "fraud", history={"label_delay": 2})

    assert trained.report.validation.time == ["year", "month", "day", "hour"]
    assert sorted(trained.report.history.entities) == ["card", "terminal"]
    model = Model.from_bytes(trained.model.to_bytes())
    whole = model.history.definition.changed(time=as_table(dated).column("paid_at"), time_parts=[])
    expected = State(whole, whole.read(dated)).features(whole.read(dated[5_000:]))
    later = in_parts[5_000:]
    assert not {"month", "day"} & set(trained.report.importance)
    assert_array_equal(model.encode(later[:3].to_dicts()).X, model.encode(later).X[:3])
    assert_array_equal(model.encode(later).X, model.encode(later, features=expected).X)


def test_without_labels_an_entitys_name_still_tells_its_risk():
    rng, n = np.random.default_rng(0), 4_000
    shop, risks = rng.integers(100, size=n), rng.choice([0.02, 0.6], 100, p=[0.85, 0.15])
    at = np.sort(rng.integers(10**13, size=n)).astype("datetime64[us]")
    frame = pl.DataFrame({"at": at, "shop": 7 * shop + 100, "bad": rng.random(n) < risks[shop]})

    model = trained_on(frame[:3_000], "bad", BOOSTER, history={"entities": ["shop"]}).model

    later = frame[3_000:]
    best = average_precision_score(later["bad"], risks[shop[3_000:]])
    assert average_precision_score(later["bad"], model.predict_proba(later)[:, 1]) > 0.8 * best


def test_a_model_whose_features_are_all_history_scores_single_rows(log):
    steps = log[:3_000].select(col("paid_at").dt.epoch("s") - 1_709_000_000, "terminal", "fraud")

    model = trained_on(steps[:2_500], "fraud", time="paid_at", history={"label_delay": 3_600}).model

    assert model.encoder.feature_names == model.history.definition.names
    assert_array_equal(
        model.encode([steps.row(2_500, named=True)]).X, model.encode(steps[2_500:]).X[:1]
    )
