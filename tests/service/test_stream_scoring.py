"""Models with history against streams, in two processes; keys, outages and backups."""

import uuid

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from polars.testing import assert_frame_equal

from counterpoise.scoring import Model
from counterpoise_service.access.keyring import digest_of, new_secret
from counterpoise_service.access.orm import KeyRow
from counterpoise_service.database.backups import back_up, restore
from counterpoise_service.database.startup import open_database
from counterpoise_service.settings import Settings
from tests.fixtures.server import running_server
from tests.service.streams import HISTORY, Log, codes, ok, payments, unlabelled
from tests.service.support import assert_problem, upload

DELAY_ROWS = 24 * HISTORY["label_delay"]


@pytest.fixture(scope="module")
def second(server, store):
    with running_server(**store, job_slots=0) as second:
        yield second


@pytest.fixture(scope="module")
def exported(server, with_history):
    return server.http.get(f"/v1/models/{with_history['id']}/export").content


@pytest.fixture(scope="module")
def backtest(exported):
    """The scores of rows after the training rows, from the library alone."""
    model = Model.from_bytes(exported)
    assert model.history.definition.target is not None
    return lambda later: model.predict_proba(later)[:, 1]


def chances(reply):
    return ok(reply)["probabilities"]["yes"]


def test_replay_through_two_servers_with_late_labels_is_the_backtest(
    server, second, payments_id, backtest
):
    log, later, rng = Log(server, payments_id), payments(400, 600), np.random.default_rng(0)
    scores, n_labelled = [], 0

    while len(events := later.slice(len(scores), rng.choice([1, 2, 30]))):
        due = later[n_labelled : max(len(scores) + len(events) - DELAY_ROWS, 0)]
        log.server = (server, second)[rng.integers(2)]
        ok(log.append(due.select("ref", "fraud").to_dicts()))
        log.server = (server, second)[rng.integers(2)]
        scores += chances(log.score("watchful", events.drop("fraud").to_dicts()))
        n_labelled += len(due)

    assert_allclose(scores, backtest(later), rtol=0, atol=1e-12)


def test_late_events_and_corrected_labels_count_from_then_on(server, payments_id, backtest):
    log, later = Log(server, payments_id), payments(900, 600)
    is_late = later["ref"].is_in(["p610", "p1400", "p1495"])
    flipped = pl.when(pl.int_range(pl.len()) % 7 == 0).then(pl.lit("yes")).otherwise("fraud")
    expected = backtest(later)
    ok(log.score("watchful", later.filter(~is_late)[:-1].with_columns(fraud=flipped)))
    ok(log.append(later.filter(~is_late)[:-1].select("ref", "fraud")))

    for at in (10, 800, 895, 899):
        assert chances(log.score("watchful", later[at])) == pytest.approx([expected[at]], abs=1e-12)


def test_unlabelled_events_are_ordinary_to_the_features_if_the_stream_says_so(
    server, payments_id, backtest
):
    log, later = Log(server, payments_id, unlabelled="ordinary"), payments(200, 600)

    reply = log.score("watchful", later.with_columns(pl.col("fraud").replace("no", None)))

    assert_allclose(chances(reply), backtest(later), rtol=0, atol=1e-12)


def test_erased_entity_leaves_another_processes_features(server, second, payments_id, with_history):
    log, event = Log(server, payments_id), unlabelled(1)[0]
    clean = Log(server, upload(server, payments().filter(pl.col("terminal") != event["terminal"])))
    log.server = second
    before = chances(log.score("watchful", [event]))

    ok(server.http.delete(f"{log.path}/events?column=terminal&value={event['terminal']}"))

    assert (
        chances(log.score("watchful", [event]))
        == chances(clean.score("watchful", [event]))
        != before
    )


def test_stream_that_keeps_too_little_is_refused(server, payments_id, with_history):
    assert_problem(
        Log(server, payments_id, keep_for=1).score("watchful", unlabelled(1)), 409, "keep_for"
    )


def test_outage_gives_503_and_a_restored_backup_goes_on_alike(
    postgresql, new_store, exported, tmp_path
):
    store, restored, secret = new_store("postgresql"), new_store("sqlite"), new_secret()
    rows, key = unlabelled(4), {"Idempotency-Key": uuid.uuid4().hex}
    with running_server(**store, job_slots=0) as server:
        ok(server.http.post("/v1/models/import?name=watchful", content=exported), 201)
        log = Log(server, upload(server, payments()))
        first = ok(log.score("watchful", rows[:2], key))
        postgresql.crash()
        try:
            assert_problem(log.score("watchful", rows[2:]), 503, "database")
        finally:
            postgresql.start()
        assert log.read()["n_events"] == 602
        back_up(Settings(**store), tmp_path / "backup.db")
        events, after = log.events(), ok(log.score("watchful", rows[2:]))
    restore(Settings(**restored), tmp_path / "backup.db")
    with open_database(Settings(**restored)).of("default").write() as session:
        session.add(KeyRow(name="till", scope="predict", digest=digest_of(secret.encode())))
        session.add(KeyRow(name="analyst", scope="read", digest=digest_of(f"{secret}r".encode())))

    with running_server(**restored, job_slots=0) as log.server:
        log.server.http.headers["Authorization"] = f"Bearer {secret}r"
        assert_frame_equal(log.events(), events)
        log.server.http.headers["Authorization"] = f"Bearer {secret}"
        assert_problem(log.score("watchful", [rows[2], rows[3] | {"fraud": "no"}]), 403, "Row 2")
        assert ok(log.score("watchful", rows[:2], key)) == first
        assert ok(log.score("watchful", rows[2:])) == after


def test_stream_that_starts_too_late_says_so(server, payments_id, with_history):
    short = Log(server, upload(server, payments()[-60:]))

    assert codes(ok(short.score("watchful", unlabelled(1)))) == ["stream_past_short"]
    ok(short.append(payments()))
    assert codes(ok(short.score("watchful", unlabelled(1, 601)))) == []
