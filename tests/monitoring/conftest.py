import numpy as np
import polars as pl
import pytest

from counterpoise import train

LINEAR = {"learner": {"name": "linear"}}


def draw(n_rows, seed, offset=0.0):
    """Rows with a known chance of being rare, whose log-odds `offset` moves."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, n_rows))
    chance = 1 / (1 + np.exp(-(2.5 * a - 4.5 + offset)))
    rare = rng.random(n_rows) < chance
    return pl.DataFrame(
        {
            "a": a,
            "b": b,
            "shop": rng.choice(list("pqrs"), n_rows, p=[0.6, 0.3, 0.09, 0.01]),
            "rare": rare,
            "kind": np.where(rare, "rare", np.where(b + rng.normal(size=n_rows) > 0, "up", "down")),
            "amount": np.exp(a / 2 + rng.normal(size=n_rows) / 5 + offset / 4),
            "chance": chance,
        }
    )


def fitted(target):
    rows = draw(6000, 0).select("a", "b", "shop", target)
    return train(rows, target, pipeline=LINEAR).model


@pytest.fixture(scope="session")
def binary():
    return fitted("rare")


@pytest.fixture(scope="session")
def multiclass():
    return fitted("kind")


@pytest.fixture(scope="session")
def regression():
    return fitted("amount")
