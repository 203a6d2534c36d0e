import pytest

from counterpoise_service.database.startup import open_database
from counterpoise_service.errors import SetupError
from counterpoise_service.settings import Settings
from tests.fixtures.server import running_server
from tests.service.support import (
    TREE,
    assert_problem,
    count,
    customers,
    eventually,
    freeze_job_children,
    predict,
    upload,
)


def test_predictions_outlast_a_crash_of_postgresql_and_jobs_resume(postgresql, new_store):
    rows = customers(5).to_dicts()
    with running_server(**new_store("postgresql")) as server:
        on_churn = {"dataset_id": upload(server, customers()), "target": "churn"}
        server.run("models", **on_churn, name="kept", pipeline=TREE)
        before, [child] = predict(server, "kept", rows), freeze_job_children(server.process)
        job = server.http.post("/v1/resamplings", json=on_churn).headers["location"]
        eventually(lambda: server.http.get(job).json()["status"] == "running")

        postgresql.crash()
        try:
            child.resume()
            assert predict(server, "kept", rows) == before
            assert server.http.get("/health").status_code == 200
            assert_problem(server.http.post("/v1/datasets", content="a\n1"), 503, "database")
            eventually(lambda: server.http.get("/ready").json() == {"status": "degraded"})
            assert server.http.get("/ready").status_code == 200
            eventually(lambda: "job runner will try again" in server.log.read_text())
        finally:
            postgresql.start()

        assert server.http.get(job, params={"wait": 600}).json()["status"] == "succeeded"
        assert (count(server, "resamplings"), count(server, "datasets")) == (1, 2)
        assert postgresql.password not in server.log.read_text()


@pytest.mark.parametrize("form", ["owner:hunter2@{}", "owner@{}?password=hunter2"])
def test_refused_connection_is_explained_without_the_password(postgresql, tmp_path, form):
    url = "postgresql://" + form.format(f"127.0.0.1:{postgresql.port}/postgres")

    with pytest.raises(SetupError, match="password authentication failed") as refusal:
        open_database(Settings(data_dir=tmp_path, database_url=url))

    assert "hunter2" not in str(refusal.value)
