"""Tables, requests and checks that the service's tests share."""

import time
from contextlib import suppress

import numpy as np
import polars as pl
import psutil

LINEAR = {"learner": {"name": "linear"}}
TREE = {"learner": {"name": "decision_tree"}}
SLOW_BOOSTER = {"n_estimators": 10_000, "patience": None, "learning_rate": 0.001}
ENDLESS = {
    "pipeline": {"learner": {"name": "gradient_boosting", "params": SLOW_BOOSTER}},
    "time_budget_s": 600,
    "n_folds": 20,
}


def customers(n_rows=600, seed=0):
    """Mixed types and gaps; about one row in seven churns, and `spend` has a long upper tail."""
    rng = np.random.default_rng(seed)
    months, calls = rng.integers(1, 60, n_rows), rng.poisson(2, n_rows)
    usage = rng.normal(size=n_rows).round(4)
    plan = rng.choice(["basic", "plus", "007"], n_rows)
    risk = calls - months / 20 + usage + (plan == "007") + rng.normal(size=n_rows) / 2
    return pl.DataFrame(
        {
            "months": months,
            "calls": calls,
            "usage": pl.Series(np.where(rng.random(n_rows) < 0.05, np.nan, usage)).fill_nan(None),
            "plan": plan,
            "spend": np.exp(risk / 3).round(3),
            "churn": np.where(risk > 3, "yes", "no"),
        }
    )


def upload(server, frame, **params):
    reply = server.http.post("/v1/datasets", content=frame.write_csv(), params=params)
    assert reply.status_code == 201, reply.text
    return reply.json()["id"]


def predict(server, model, rows, **body):
    reply = server.http.post(f"/v1/models/{model}/predict", json={"rows": rows, **body})
    assert reply.status_code == 200, reply.text
    return reply.json()


def count(server, collection):
    return server.http.get(f"/v1/{collection}").json()["total"]


def assert_problem(reply, status, *named):
    assert reply.status_code == status, reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    problem = reply.json()
    assert problem["status"] == status
    assert problem["instance"] == reply.url.path
    assert problem["type"].startswith("/problems/")
    for words in named:
        assert words in problem["detail"], problem


def eventually(condition):
    """The first true value of `condition()`. The limit only keeps a broken run from hanging."""
    for _ in range(6000):
        if value := condition():
            return value
        time.sleep(0.03)
    raise AssertionError("The condition never came true.")


def descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def job_children(process):
    children = []
    for each in descendants(process):
        with suppress(psutil.NoSuchProcess):
            if "jobs.child" in " ".join(each.cmdline()):
                children.append(each)
    return children


def freeze_job_children(process):
    """Stop them once all are idle. A job has succeeded a moment before its child says so."""
    eventually(lambda: all(p.status() == psutil.STATUS_SLEEPING for p in job_children(process)))
    for child in (children := job_children(process)):
        child.suspend()
    return children


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
