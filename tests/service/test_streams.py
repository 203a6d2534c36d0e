"""Streams: events, labels, snapshots, deletion, and the answers of a model without history."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sqlalchemy import select

from counterpoise_service.streams.orm import EntryChunkRow, EventIdRow
from tests.service.streams import Log, codes, ok, payments, unlabelled
from tests.service.support import LINEAR, assert_problem, eventually, predict, upload


@pytest.fixture
def log(server, payments_id):
    return Log(server, payments_id)


def test_stream_holds_its_dataset_and_what_is_appended_in_any_form(log):
    later = payments(30, 600)

    assert ok(log.append(later[:10].to_dicts()))["n_added"] == 10
    overlapping = ok(log.append(later[5:]))

    assert (overlapping["n_added"], overlapping["n_known"]) == (20, 5)
    expected = pl.concat([payments(), later]).with_columns(pl.col("at").str.to_datetime())
    assert_frame_equal(log.events().select(expected.columns), expected)
    found = log.read()
    assert (found["n_events"], found["n_labelled"]) == (630, 630)
    assert found["newest"] == f"{expected['at'].max():%Y-%m-%dT%H:%M:%S}Z"


def test_label_is_set_and_corrected_and_a_retried_event_does_not_undo_that(log):
    event = payments(1, 600).to_dicts()[0] | {"fraud": None}
    ok(log.append([event]))

    first = ok(log.append([{"ref": "p600", "fraud": False}]))
    second = ok(log.append(pl.DataFrame({"REF": ["p600", "p0"], "fraud": ["YES", None]})))
    ok(log.append([event | {"fraud": "no"}]))

    assert (first["n_labelled"], second["n_labelled"], second["n_corrected"]) == (1, 0, 1)
    assert log.events()["fraud"].to_list() == [*payments()["fraud"], "yes"]
    assert (log.read()["n_events"], log.read()["n_labelled"]) == (601, 601)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"amount": "much"}, "is not a number"),
        ({"at": None}, "needs a time"),
        ({"at": "soon"}, "is not a date"),
        ({"at": "2204-03-26"}, "too far past"),
        ({"ref": " "}, "identifies an event"),
        ({"ref": "a\0b"}, "control character"),
        ({"fraud": "maybe"}, "none of the stream's classes"),
        ({"amount": ...}, "lacks 'amount'"),
    ],
)
def test_bad_event_is_named_and_none_of_its_request_is_stored(log, plain, change, named):
    rows = unlabelled(3)
    rows[1] = {name: value for name, value in (rows[1] | change).items() if value is not ...}

    assert_problem(log.append(rows), 422, "Row 2", named)
    assert_problem(log.score("plain", rows), 422, "Row 2", named)
    assert log.read()["n_events"] == 600


def test_label_without_an_event_is_refused_unless_it_is_to_be_skipped(log):
    rows = [*unlabelled(1), {"ref": "p600", "fraud": "yes"}, {"ref": "never", "fraud": "yes"}]

    assert_problem(log.append(rows), 422, "Row 3", "'never'")
    found = ok(log.append(rows, unknown_ids="skip"))

    assert (found["n_added"], found["n_labelled"], found["n_skipped"]) == (1, 1, 1)


def test_ids_keep_every_digit_and_are_one_in_any_spelling(server):
    large = 2**62
    first = payments(40).with_columns(ref=pl.int_range(40) + large)
    log = Log(server, upload(server, first))
    event = unlabelled(1)[0]
    refs = [large + 41, str(large + 41), 7, 7.0, "07", "x", "X"]

    assert ok(log.append([event | {"ref": ref} for ref in refs]))["n_added"] == 5
    assert ok(log.append(first.with_columns(pl.col("ref") + 2)))["n_added"] == 1
    assert log.events()["ref"][39:].to_list() == [
        *(str(large + 39), str(large + 41), "7", "07", "x", "X", str(large + 40))
    ]


def test_start_is_refused_with_the_cause(server, payments_id, log):
    def start(**options):
        body = {"dataset_id": payments_id, "name": "refused", "time": "at", "target": "fraud"}
        return server.http.post("/v1/streams", json=body | options)

    assert_problem(start(id="card"), 422, "both have the 'card'")
    assert_problem(start(time="card"), 422, "neither dates nor numbers")
    assert_problem(start(target="frod"), 422, "no column 'frod'")
    assert_problem(start(name=log.name), 409, "already")
    assert_problem(server.http.get("/v1/streams/refused"), 404)


def test_recorded_answer_is_the_plain_one_and_a_retry_repeats_it(server, log, train_on_payments):
    train_on_payments(name="moving", ignore=["ref", "card"])
    rows = unlabelled(5)
    expected = predict(server, "moving", rows)
    first = ok(log.score("moving", rows))

    train_on_payments(name="moving", ignore=["ref", "card", "terminal"])
    again, reordered = ok(log.score("moving", rows)), ok(log.score("moving", rows[::-1]))
    mixed = ok(log.score("moving", [rows[2], *unlabelled(1, 700)]))

    assert first == again == expected
    assert reordered["probabilities"]["yes"] == first["probabilities"]["yes"][::-1]
    assert mixed["probabilities"]["yes"][0] == first["probabilities"]["yes"][2]
    assert codes(mixed) == ["stream_answers_mixed"]
    recorded = log.events()[600:]
    assert recorded["stream:score"][:5].to_list() == first["probabilities"]["yes"]
    assert (recorded["stream:model"] == first["model"]).to_list() == [True] * 5 + [False]


def test_second_model_and_an_appended_event_get_answers_of_their_own(
    server, log, plain, train_on_payments
):
    other = train_on_payments(name="amounts", target="amount", ignore=["ref", "card", "fraud"])
    rows = unlabelled(3)
    ok(log.append(rows[:2]))

    for model in (plain, other, plain, other):
        assert ok(log.score(model["name"], [*rows, rows[0]])) == predict(
            server, model["name"], [*rows, rows[0]]
        )

    assert log.events()["stream:model"][600:].to_list() == [plain["id"]] * 3


def test_idempotency_key_records_once_in_a_stream_without_ids(server, payments_id, plain):
    log, rows = Log(server, payments_id, id=None), unlabelled(2)
    key, other = ({"Idempotency-Key": uuid.uuid4().hex} for _ in range(2))

    with ThreadPoolExecutor(4) as pool:
        scored = list(pool.map(lambda _: ok(log.score("plain", rows, key)), range(4)))
    appended = [ok(log.append(rows, other)) for _ in range(2)]

    assert scored == [predict(server, "plain", rows)] * 4
    assert appended[0] == appended[1]
    assert log.read()["n_events"] == 604
    assert_problem(log.score("plain", rows[:1], key), 422, "another request")


def test_concurrent_requests_each_get_their_own_answer_or_error(server, database, log, plain):
    rows = unlabelled(120)
    expected = predict(server, "plain", rows)["probabilities"]["yes"]
    sent = [row | {"amount": "?!"} if at % 10 == 3 else row for at, row in enumerate(rows)]

    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda at: log.score("plain", [sent[at // 2]]), range(240)))

    for at, reply in enumerate(replies):
        if at // 2 % 10 == 3:
            assert_problem(reply, 422, "Row 1,")
        else:
            assert ok(reply)["probabilities"]["yes"] == [expected[at // 2]]
    assert log.read()["n_events"] == log.events()["ref"].n_unique() == len(log.events()) == 708


def test_small_commits_are_merged_and_still_answer_retries(database, log, plain):
    rows = unlabelled(20)
    first = [ok(log.score("plain", [row])) for row in rows]
    before, query = log.events(), select(EntryChunkRow.last).filter_by(stream_id=log.read()["id"])

    def is_merged():
        with database.read() as session:
            return len(session.scalars(query).all()) < 10

    eventually(is_merged)
    assert_frame_equal(log.events(), before)
    assert [ok(log.score("plain", [row])) for row in rows] == first


@pytest.mark.parametrize(("unlabelled_are", "filled"), [("unknown", None), ("ordinary", "no")])
def test_snapshot_holds_the_events_that_are_due(server, payments_id, unlabelled_are, filled):
    log = Log(server, payments_id, label_delay=1, unlabelled=unlabelled_are)
    ok(log.append(unlabelled(27)))
    ok(log.append([{"ref": ref, "fraud": "yes"} for ref in ("p601", "p620")]))

    dataset, rows = log.snapshot()

    assert rows["fraud"].to_list() == [*payments()["fraud"], filled, "yes", filled]
    assert (dataset["origin"], dataset["n_rows"]) == ("snapshot", 603)
    assert len(log.snapshot(label_delay=0, since="2024-03-26")[1]) == 27
    assert_problem(server.http.post(f"{log.path}/snapshots", json={"label_delay": 99}), 422, "due")


def test_keep_for_bounds_events_and_ids(server, database, payments_id):
    log = Log(server, payments_id, keep_for=10)
    assert log.read()["n_events"] == 241

    ok(log.append(unlabelled(1, 599 + 9 * 24)))
    late = ok(log.append(unlabelled(1, 0)))

    assert codes(late) == ["stream_event_expired"]
    assert log.events()["ref"].to_list() == [f"p{number}" for number in [*range(575, 600), 815]]
    assert (log.read()["n_events"], log.read()["n_labelled"]) == (26, 25)
    with database.read() as session:
        keys = select(EventIdRow.key).where(EventIdRow.key.startswith(log.read()["id"][:16]))
        assert len(session.scalars(keys).all()) == 26


def test_erased_entity_is_gone_from_the_stream_and_its_files(server, store, log, plain):
    secret = uuid.uuid4().hex
    rows = [row | {"card": secret, "ref": f"{secret}{row['ref']}"} for row in unlabelled(3)]
    ok(log.score("plain", [*rows, *unlabelled(2, 700)]))
    ok(log.append([{"ref": ref, "fraud": "yes"} for ref in (rows[0]["ref"], "p700")]))

    def is_on_disk():
        files = Path(store["data_dir"]).glob("test.db*")
        return any(secret.encode() in file.read_bytes() for file in files)

    assert is_on_disk() == store["database_url"].startswith("sqlite")
    params = {"column": "card", "value": secret.upper()}
    assert ok(server.http.delete(f"{log.path}/events", params=params))["n_events"] == 3

    assert not is_on_disk()
    assert log.events().select("ref", "fraud")[600:].rows() == [("p700", "yes"), ("p701", None)]
    assert (log.read()["n_events"], log.read()["n_labelled"]) == (602, 601)
    assert_problem(log.append([{"ref": rows[0]["ref"], "fraud": "no"}]), 422, "no such event")


def test_name_of_a_deleted_stream_can_start_another(server, payments_id, log):
    ok(log.append(unlabelled(1)))

    assert server.http.delete(log.path).status_code == 204
    assert_problem(log.append(unlabelled(1)), 404, log.name)
    again = Log(server, payments_id, name=log.name)

    assert ok(again.append(unlabelled(1)))["n_added"] == 1


def test_activity_counts_each_period(server, log, plain):
    answer = ok(log.score("plain", payments(48, 600)))

    found = ok(server.http.get(f"{log.path}/activity", params={"period": 1, "since": "2024-03-25"}))

    frauds = pl.concat([payments()[576:], payments(48, 600)])["fraud"] == "yes"
    flagged = np.array(["no"] * 24 + answer["labels"]) == "yes"
    assert found["periods"] == [
        {
            "start": f"2024-03-{25 + day}T00:00:00Z",
            "n_events": 24,
            "n_answered": 24 * (day > 0),
            "n_flagged": flagged[24 * day : 24 * day + 24].sum(),
            "n_labelled": 24,
            "n_positive": frauds[24 * day : 24 * day + 24].sum(),
        }
        for day in range(3)
    ]


def test_local_times_lists_and_spellings_are_stored_as_models_read_them(server):
    def written(frame):
        return frame.with_columns(
            pl.col("at").str.replace(" ", "T") + pl.format("+0{}:00", pl.col("terminal") % 3 + 1),
            pl.format("{}", "amount").str.replace(".", ",", literal=True).alias("amount"),
            pl.format("[{}, 1.5]", "terminal").alias("vector"),
        )

    dataset_id = upload(server, written(payments()))
    on = {
        "dataset_id": dataset_id,
        "target": "fraud",
        "ignore": ["ref", "card"],
        "pipeline": LINEAR,
    }
    model, log = server.run("models", **on)["id"], Log(server, dataset_id)
    rows = written(payments(6, 600)).to_dicts()
    rows[1] |= {"amount": 1.234, "vector": [3, 1.5], "at": "2024-03-26 09:00:00"}

    assert ok(log.score(model, rows)) == predict(server, model, rows)
    assert predict(server, model, log.snapshot()[1][600:].to_dicts()) == predict(
        server, model, rows
    )
