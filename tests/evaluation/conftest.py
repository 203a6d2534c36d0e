import numpy as np
import polars as pl
import pytest

import counterpoise


def applicants(n_rows, seed, broken=None):
    """In the region `broken`, debt says nothing about default."""
    rng = np.random.default_rng(seed)
    debt, age = rng.normal(size=n_rows), rng.integers(18, 80, n_rows)
    region = rng.choice(["north", "south", "east", "isles"], n_rows, p=[0.5, 0.3, 0.198, 0.002])
    felt = np.where(region == broken, rng.normal(size=n_rows), debt)
    risk = 1.5 * felt - 0.02 * age - 2
    return pl.DataFrame(
        {
            "debt": debt,
            "age": age,
            "region": region,
            "loss": np.exp(felt / 2 + rng.normal(size=n_rows) / 2),
            "default": np.where(rng.logistic(size=n_rows) < risk, "yes", "no"),
        }
    )


@pytest.fixture(scope="session")
def draw():
    return applicants


@pytest.fixture(scope="session")
def fit():
    def fit(target="default", learner="linear", ignore=("loss", "region"), **settings):
        pipeline = {"learner": {"name": learner}}
        rows = applicants(3000, 0)
        return counterpoise.train(
            rows, target, pipeline=pipeline, ignore=list(ignore), **settings
        ).model

    return fit


@pytest.fixture(scope="session")
def model(fit):
    return fit()
