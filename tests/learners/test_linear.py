import numpy as np
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from counterpoise.learners import LinearRegressor


def test_ridge_on_a_wide_table_stops_when_its_time_is_up():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 300)), rng.normal(size=400)

    assert LinearRegressor(max_seconds=0).fit(X, y).warnings_[0].code == "fit_stopped"
    assert not LinearRegressor().fit(X, y).warnings_


def test_ridge_on_words_reaches_the_exact_solution():
    rng = np.random.default_rng(0)
    X, y = (rng.random((200, 50)) < 0.1).astype(float), rng.normal(size=200)

    found = LinearRegressor().fit(csr_array(X), y).predict(csr_array(X))

    assert_allclose(found, Ridge().fit(X, y).predict(X), atol=1e-4)
