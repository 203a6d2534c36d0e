"""Jobs on a real scheduler with two worker processes, against the same jobs run locally."""

import time
from contextlib import ExitStack
from dataclasses import replace

import psutil
import pytest
from distributed import Client

from counterpoise.errors import CounterpoiseError
from counterpoise.search import TrainSpec
from counterpoise.search.parallel import Workers
from counterpoise.search.reading import read_for
from counterpoise.tables import as_table
from counterpoise.tables.lazy import LazyTable
from counterpoise.tables.reading import open_lazily
from counterpoise_service.database.startup import open_database
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.writing import StagedRows
from counterpoise_service.settings import Settings
from tests.deployment.compose import SERVICES, is_healthy, running
from tests.fixtures.server import free_port, running_server
from tests.service.support import LINEAR, TREE, customers, eventually, predict, upload

BOOSTER = {"resampler": {"name": "smote"}, "learner": {"name": "gradient_boosting"}}
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address"]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    port, health_port = free_port(), free_port()
    address = f"tcp://127.0.0.1:{port}"
    scheduler = [*SERVICES["scheduler"]["command"], *LOOPBACK, f"127.0.0.1:{health_port}"]
    worker = [address if "://" in word else word for word in SERVICES["dask-worker"]["command"]]
    worker += [*LOOPBACK, "127.0.0.1:0", "--no-nanny", "--nthreads", "1", "--local-directory"]
    with ExitStack() as stack:
        stack.enter_context(running([*scheduler, "--port", str(port)]))
        eventually(lambda: is_healthy("scheduler", 8787, health_port))
        for _ in range(2):
            stack.enter_context(running([*worker, tmp_path_factory.mktemp("dask")]))
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=180)
        yield client


@pytest.fixture(scope="module")
def spread(dask, new_store):
    with running_server(**new_store(), scheduler=dask.scheduler.address) as server:
        yield server


def tasks_done(dask):
    return sum(dask.run(lambda dask_worker: dask_worker.state.executed_count).values())


def train(server, **body):
    dataset_id = upload(server, customers())
    return server.run("models", dataset_id=dataset_id, target="churn", ignore=["spend"], **body)


def comparison(server):
    return {
        "dataset_ids": [upload(server, customers(), name="customers")],
        "target": "churn",
        "ignore": ["spend"],
        "pipelines": [LINEAR, TREE],
        "seed": 3,
    }


def test_pipeline_and_batch_give_the_local_results(dask, spread, server):
    results, counts = [], [tasks_done(dask)]
    for place in (spread, server):
        model = train(place, pipeline=BOOSTER, seed=7, time_budget_s=600)
        counts.append(tasks_done(dask))
        batch = place.run("batches", dataset_id=model["dataset_id"], model=model["id"])
        counts.append(tasks_done(dask))
        scored = place.http.get(f"/v1/datasets/{batch['dataset_id']}/rows").text
        results.append((model["metrics"], model["decision"], scored))

    assert results[0] == results[1]
    assert counts[0] < counts[1] < counts[2] == counts[4]


def test_search_runs_on_the_workers(dask, spread):
    before = tasks_done(dask)

    model = train(spread, learners=["linear", "decision_tree"], time_budget_s=600)

    assert tasks_done(dask) - before > len(model["leaderboard"]) > 1
    assert len(predict(spread, model["id"], customers(3).to_dicts())["labels"]) == 3


def test_workers_read_their_own_partitions_of_a_dataset(dask, new_store):
    settings, spec = Settings(**new_store("sqlite")), TrainSpec(target="churn", memory_budget_mb=1)
    database, table = open_database(settings).of("p"), as_table(customers(6_000))
    staged = StagedRows(table.frame.iter_slices(1_000), settings.data_dir)
    with database.write() as session:
        id = staged.save(session, "large", "upload", table.columns, []).id
    stored = StoredDataset(database, id).lazy()

    found = read_for(replace(stored, read=None), spec, scheduler=dask.scheduler.address)

    assert found.frame.equals(read_for(stored, spec).frame)
    assert [notice.code for notice in found.sample.warnings] == ["table_sampled"]
    database.engine.dispose()


def test_files_are_read_by_the_workers_or_else_here(dask, tmp_path):
    spec, address = TrainSpec(target="churn", memory_budget_mb=1), dask.scheduler.address
    (folder := tmp_path / "table").mkdir()
    for seed in range(3):
        customers(2_000, seed).write_parquet(folder / f"{seed}.parquet")

    with open_lazily(folder) as rows:
        found = read_for(replace(rows, read=None), spec, scheduler=address)
        only_here = replace(LazyTable.of(rows.collect()), partitions=rows.partitions)
    folder.rename(tmp_path / "gone")
    local = read_for(only_here, spec, scheduler=address)

    assert found.frame.equals(local.frame)
    assert [notice.code for notice in local.sample.warnings][1:] == ["workers_cannot_read"]


def test_comparison_that_loses_a_worker_gives_the_local_results(dask, spread, server):
    address, pid = next(iter(dask.run(lambda: psutil.Process().pid).items()))
    (victim := psutil.Process(pid)).suspend()
    path = spread.http.post("/v1/comparisons", json=comparison(spread)).headers["location"]
    eventually(lambda: dask.processing()[address])

    victim.kill()

    job = spread.http.get(path, params={"wait": 600}).json()
    assert (job["status"], job["attempts"]) == ("succeeded", 1), job
    local = server.run("comparisons", **comparison(server))
    assert spread.http.get(job["result"]).json()["scores"] == local["scores"]


@pytest.mark.filterwarnings("ignore")
def test_a_lost_scheduler_is_named(tmp_path):
    port = free_port()
    scheduler = [*SERVICES["scheduler"]["command"], *LOOPBACK, "127.0.0.1:0", "--port", str(port)]
    address = f"tcp://127.0.0.1:{port}"
    worker = ["dask", "worker", address, "--no-dashboard", "--no-nanny", *LOOPBACK, "127.0.0.1:0"]
    with running(scheduler) as process, running([*worker, "--local-directory", tmp_path]):
        Client(address, timeout=180, set_as_default=False).wait_for_workers(1, timeout=180)
        with pytest.raises(CounterpoiseError, match="scheduler was lost"):  # noqa: SIM117
            with Workers(0, address, fits=False) as workers:
                endless = workers.submit(lambda *_: time.sleep(600), None)
                process.kill()
                endless.result()
