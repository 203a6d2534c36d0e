"""The engine against the oracle, on small logs that are full of ties and gaps."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from counterpoise.errors import TableError
from counterpoise.history import Definition, Feature, Span, State
from counterpoise.history.definition import Number, SpatialGrid
from counterpoise.history.names import describe_feature
from counterpoise.history.statistics import STATISTICS
from counterpoise.tables import Column
from tests.history.oracle import features_of

SHORT, LONG = Span(window=3), Span(window=12)
LAST, FIRST = Span(window=12, last=3), Span(window=12, first=2)
DELAYS = st.sampled_from([0, 1, 4])


def every_feature():
    views = [{"by": ()}, {"by": ("a",)}, {"by": ("a", "b")}, {"by": ("b",), "of": ("a",)}]
    views.append({"by": ("a", "b"), "of": ("b", "a")})
    amount, label = {"number": "amount"}, {"number": "y", "label": 1}
    kinds = [(name, {}) for name in ("count", "age", "distance", "speed")]
    kinds += [("pace", {"baseline": LONG}), ("trend", amount | {"baseline": FIRST})]
    kinds += [(s, amount) for s in ("sum", "mean", "deviation", "difference", "ratio")]
    kinds += [("z_score", amount), ("trend", label | {"baseline": LONG})]
    kinds += [(s, label) for s in ("sum", "mean", "since_latest", "since_earliest")]
    kinds += [(s, label) for s in ("since_other", "known_since")]
    features = [
        Feature(statistic=statistic, span=span, **view, **more)
        for view in views
        for statistic, more in kinds
        for span in (SHORT, LAST)
    ]
    linked = {"by": ("a",), "partner": "b", "span": LAST}
    features.append(Feature(statistic="distinct", **linked))
    for via in "ab":
        features.append(Feature(statistic="shared", via=via, other="b", **linked))
        features.append(Feature(statistic="partners_mean", via=via, **linked, **label))
    return features


FEATURES = every_feature()


def definition_with(delay):
    return Definition(
        time=Column(name="time", type="integer"),
        entities=[Column(name=name, type="category") for name in "ab"],
        numbers=[Number(column=Column(name="amount", type="number"), center=4, spread=4)],
        space=SpatialGrid(
            columns=[Column(name=name, type="number") for name in ("x", "z")], center=[0, 0]
        ),
        target=Number(column=Column(name="y", type="category")),
        classes=["no", "yes"],
        label_delay=delay,
        features=FEATURES,
    )


@st.composite
def logs(draw):
    rng, n = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.sampled_from([1, 6, 40]))

    def pick(*cells):
        return cells[rng.integers(len(cells))]

    return [
        {
            "time": int(rng.integers(-5, 20)),
            "a": pick("p", "p", "q", "7", None),
            "b": pick("p", "q", "r", "7", None),
            "amount": pick(None, 0.0, -2.5, 3.25, 8.0, 100.0),
            "x": pick(0.0, 1.5),
            "z": pick(-3.0, 2.0),
            "y": pick("yes", "no", "no", None),
        }
        for _ in range(n)
    ]


def backtest(definition, log):
    events = definition.read(log)
    return State(definition, events).features(events).values


def test_every_statistic_is_tried_and_has_words():
    assert {feature.statistic for feature in FEATURES} == set(STATISTICS) - {"lag"}
    assert not any("None" in describe_feature(definition_with(1), feature) for feature in FEATURES)


@given(logs(), DELAYS)
def test_features_match_the_oracle(log, delay):
    definition = definition_with(delay)
    expected = [features_of(definition, log, row) for row in log]

    assert_allclose(backtest(definition, log), expected, rtol=1e-4, atol=1e-4)


@given(logs(), logs(), DELAYS, st.integers(0, 15))
def test_later_rows_and_labels_not_yet_due_change_nothing(log, others, delay, now):
    definition = definition_with(delay)
    past = [row for row in log if row["time"] <= now]
    changed = [
        row | {"y": "yes" if row["y"] != "yes" else None}
        if row["time"] > now - delay or row["time"] == now
        else row
        for row in past
    ]
    changed += [row for row in others if row["time"] >= now]

    assert_array_equal(backtest(definition, changed)[: len(past)], backtest(definition, past))


@given(logs(), DELAYS, st.randoms())
def test_events_and_labels_in_any_order_and_batches_give_the_same_bits(log, delay, random):
    definition = definition_with(delay)
    events, state = definition.read(log), State(definition)
    unlabelled = definition.read([row | {"y": "yes"} for row in log])
    waiting = random.sample(range(len(log)), len(log))
    while waiting:
        rows, waiting = np.split(waiting, [random.choice([1, 1, 2, 9])])
        waiting = waiting.tolist()
        state.add(unlabelled[rows], 1000 - 3 * rows)
        state.features(events)
    for row in random.sample(range(len(log)), len(log)):
        state.set_labels([1000 - 3 * row, 5000], [events.labels[row], 1])
        state.features(events[row : row + 1])

    singly = [state.features(events[row : row + 1]).values[0] for row in range(len(log))]

    assert_array_equal(singly, backtest(definition, log))


@given(logs(), logs())
def test_rows_added_for_one_request_leave_no_trace(log, request):
    definition = definition_with(1)
    held, asked = definition.read(log), definition.read(request)
    state = State(definition, held)

    found = state.features_after(asked, asked).values

    assert_array_equal(found, backtest(definition, log + request)[len(log) :])
    assert_array_equal(state.features(held).values, backtest(definition, log))


@given(logs())
def test_expired_events_are_gone(log):
    definition = definition_with(1)
    state = State(definition, definition.read(log))

    state.expire(definition.ticks(12))
    later = [row for row in log if row["time"] >= 12]
    # Events go only once they are most of those held.
    kept = later if 2 * len(later) < len(log) else log
    assert len(state) == len(kept)
    assert_array_equal(
        state.features(definition.read(log)).values[[row in kept for row in log]],
        backtest(definition, kept),
    )

    state.expire(definition.ticks(20))
    assert len(state) == 0


def test_an_entity_is_the_same_however_its_cell_is_typed_or_spelt():
    definition = definition_with(1).with_features(
        [Feature(statistic="count", by=("a",), span=LONG)]
    )
    columns = [[7, 2**62], [7.0, None], ["7", str(2**62)], [" 7.0", "N/A"]]
    for repeats in (1, 50):
        frames = [pl.DataFrame({"time": 1, "a": cells * repeats}) for cells in columns]
        keys = [definition.read(rows).keys[:2, 0] for f in frames for rows in (f, f.to_dicts())]
        assert {key[0] for key in keys} == {7}
        assert {key[1] for key in keys} == {2**62, -(2**63)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"time": None}, "Row 2 has no time in 'time'"),
        ({"time": 1e30}, "Row 2 has a time that is out of range"),
        ({"amount": "much"}, "Row 2, column 'amount'"),
        ({"y": "perhaps"}, "Row 2, column 'y': 'perhaps' is not one of the classes"),
    ],
)
def test_a_bad_row_is_named(change, message):
    row = {"time": 1, "a": "p", "b": "q", "amount": 1, "x": 0, "z": 0, "y": None}
    with pytest.raises(TableError, match=message):
        definition_with(1).read([row, row | change])


def test_a_long_log_in_blocks_gives_the_bits_of_its_rows_one_by_one():
    rng, n, definition = np.random.default_rng(0), 900, definition_with(1)
    cells = {
        name: rng.integers(most, size=n) for name, most in {"time": 200, "a": 3, "b": 90}.items()
    }
    cells |= {name: rng.normal(size=n) for name in ("amount", "x", "z")}
    log = pl.DataFrame(cells | {"y": rng.choice(["yes", "no"], n)})
    events = definition.read(log)
    state = State(definition, events)

    singly = [state.features(events[row : row + 1]).values[0] for row in range(n)]

    assert_array_equal(singly, backtest(definition, log))
