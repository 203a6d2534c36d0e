"""The linear models of free text, and the dense features that they give."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score

from counterpoise.errors import DamagedModelError
from counterpoise.learners.text import TextColumns
from counterpoise.learners.text.solver import N_FITS, solve_many
from counterpoise.notices import code_of
from counterpoise.scoring import Average, Linear, WithText
from counterpoise.scoring.predictors.text import tf_idf
from counterpoise.scoring.storage.archive import read_archive, write_archive
from counterpoise.tables import Encoder, as_table
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes

WORDS = [a + b + c for a in "bcdfg" for b in "aeiou" for c in "klmnprst"]


def notes(n_rows, seed=0):
    return [" ".join(row) for row in np.random.default_rng(seed).choice(WORDS, (n_rows, 6))]


def text_columns(cells, y, groups_and_times=INDEPENDENT_ROWS):
    table = as_table(cells, {name: "text" for name in cells if name != "x"})
    encoder = Encoder.fit(table)
    n_classes = 0 if y.dtype.kind == "f" else int(y.max()) + 1
    sizes = [field.sizes for field in encoder.text_fields]
    return TextColumns(
        encoder.transform(table.frame), sizes, y, n_classes, None, groups_and_times
    ), encoder


@pytest.mark.parametrize("is_logistic", [True, False])
def test_each_fit_reaches_the_optimum_of_scikit_learn(is_logistic):
    rng = np.random.default_rng(0)
    rows = sparse.random_array((200, 30), density=0.2, format="csr", rng=rng)
    y = (rows @ rng.normal(size=30) + rng.normal(size=200) > 1).astype(float)
    costs = rng.random((200, N_FITS)) * (rng.random((200, N_FITS)) < 0.8)
    variances = 0.5 + rng.random((30, N_FITS))

    found = solve_many(rows, y, costs, variances, 0.0, is_logistic, n_passes=100)

    for w, own_costs, scales in zip(found.T, costs.T, variances.T**0.5, strict=True):
        peer = (LogisticRegression if is_logistic else Ridge)(fit_intercept=False, tol=1e-9)
        peer.fit(rows.toarray() * scales, y, own_costs)
        assert_allclose(w, peer.coef_.ravel() * scales, atol=1e-4)


def test_terms_are_weighted_as_by_scikit_learn_within_each_column():
    terms = np.random.default_rng(0).random((50, 12)) < 0.3
    peers = [TfidfTransformer().fit(part) for part in (terms[:, :5], terms[:, 5:])]
    idf = np.concatenate([peer.idf_ for peer in peers]).astype(np.float32)
    X = sparse.csr_array(np.column_stack([np.full(50, np.nan), terms]))

    found = tf_idf(X, np.array([0, 5, 5, 12]), idf).toarray()

    assert_allclose(found[:, :5], peers[0].transform(terms[:, :5]).toarray(), rtol=1e-6)
    assert_allclose(found[:, 5:], peers[1].transform(terms[:, 5:]).toarray(), rtol=1e-6)


@pytest.mark.parametrize("kind", [int, float])
def test_rows_that_were_not_learnt_from_have_no_say(kind):
    y, learnt = (np.arange(300) % 3).astype(kind), np.arange(200)
    other = np.concatenate([y[:200], 0 * y[200:]])
    cells = {"a": notes(300), "b": notes(30, seed=1) * 10}

    first, second = (text_columns(cells, target)[0] for target in (y, other))

    assert_array_equal(*(text.dense(text.learn(learnt, np.inf)) for text in (first, second)))


def test_relatives_do_not_vouch_for_each_other():
    units = np.arange(200).repeat(3)
    y = (units % 4 == 0).astype(int)
    cells = {"a": [f"{text} {n}" for text in notes(200) for n in ("x", "y", "z")]}

    def auc(groups_and_times):
        text, _ = text_columns(cells, y, groups_and_times)
        return roc_auc_score(y, text.learn(np.arange(600), np.inf).values[:, 0])

    assert auc(INDEPENDENT_ROWS) > 0.9
    assert auc(GroupsAndTimes(group_ids=units)) < 0.6


def test_a_row_is_scored_by_earlier_rows_only():
    y, in_order = (np.arange(700) % 5 == 0).astype(int), GroupsAndTimes(times=np.arange(700.0))
    shifted = np.concatenate([y[:400], np.roll(y[400:], 1)])

    first, second = (
        text_columns({"a": notes(700)}, target, in_order)[0].learn(np.arange(700), np.inf).values
        for target in (y, shifted)
    )

    assert_array_equal(first[:400], second[:400])
    assert first[100:400].all()
    assert (first[600:] != second[600:]).all()


def test_stored_features_are_those_that_held_out_rows_had():
    cells = {"x": [0.0, None, 2.5] * 100, "a": notes(300), "b": [*notes(29, seed=1), None] * 10}
    text, _ = text_columns(cells, np.arange(300) % 3)
    scores, new = text.learn(np.arange(200), np.inf), np.arange(200, 300)

    assert_allclose(text.export(scores).transform(text.X[new]), text.dense(scores, new), atol=1e-5)


def test_a_text_that_repeats_is_a_category_too():
    text, encoder = text_columns({"a": [*notes(9), None] * 10}, np.arange(100) % 2)
    features = text.export(text.learn(np.arange(100), np.inf))
    cells = [*notes(9), None, "never seen before", notes(9)[0].upper()]

    codes = features.transform(encoder.transform(pl.DataFrame({"a": cells})))[:, text.categorical]

    assert sorted(codes[:11, 0]) == list(range(11))
    assert codes[11] == codes[0]


def test_a_pair_tells_what_its_words_cannot():
    y = (np.arange(300) % 4 == 0).astype(int)
    orders = np.where(y, "bad not good", "good not bad")
    text, _ = text_columns(
        {"a": [f"{a} {b} so" for a, b in zip(notes(300), orders, strict=True)]}, y
    )

    assert roc_auc_score(y, text.learn(np.arange(300), np.inf).values[:, 0]) > 0.99


def test_little_time_takes_a_sample_with_the_rare_rows_and_says_so():
    y = (np.arange(2500) % 50 == 0).astype(int)
    cells = [f"{text} {'prize' * int(rare)}" for text, rare in zip(notes(2500), y, strict=True)]

    scores = text_columns({"a": cells}, y)[0].learn(np.arange(2500), seconds=0.0)

    assert list(map(code_of, scores.warnings)) == ["learner_sampled"]
    assert roc_auc_score(y, scores.values[:, 0]) > 0.99


@pytest.fixture(scope="module")
def text():
    return text_columns({"x": np.arange(100.0), "a": notes(100)}, np.arange(100.0) % 7)[0]


def test_members_with_unlike_features_each_use_their_own(text):
    parts = []
    for n_rows in (50, 100):
        features = text.export(text.learn(np.arange(n_rows), np.inf))
        width = features.n_plain + features.n_derived
        parts.append(WithText(features, Linear(width, np.ones((width, 1)), np.ones(1), "identity")))

    expected = np.mean([part.features.transform(text.X).sum(axis=1) + 1 for part in parts], axis=0)

    assert_allclose(Average(tuple(parts)).predict(text.X)[:, 0], expected)


def test_features_that_members_share_are_stored_once(text):
    features = text.export(text.learn(np.arange(100), np.inf))
    width = features.n_plain + features.n_derived
    member = WithText(features, Linear(width, np.ones((width, 1)), np.ones(1), "identity"))

    read = read_archive(write_archive({}, {"mean": Average((member, member))}))[1]["mean"]

    assert read.parts[0].features is read.parts[1].features
    assert_array_equal(read.predict(text.X), member.predict(text.X))


@pytest.mark.parametrize("name", ["n_derived", "bounds", "idf", "starts", "outputs"])
def test_damaged_features_are_refused(text, name):
    features = text.export(text.learn(np.arange(100), np.inf))

    with pytest.raises(DamagedModelError):
        replace(features, **{name: -getattr(features, name)})
