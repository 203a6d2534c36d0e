import shutil
import subprocess

import pytest
import yaml

from counterpoise_service.client import Client
from tests.deployment.compose import FILE, SERVICES, is_healthy, running
from tests.fixtures.server import COMMAND, PATH, environment, free_port
from tests.service.support import TREE, customers, eventually


def configured(folder, **variables):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    (empty := folder / "empty.env").touch()
    command = ["docker-compose", "--file", FILE, "--env-file", empty, "--profile", "dask"]
    return subprocess.run(
        [*command, "config"], env={"PATH": PATH, **variables}, capture_output=True, text=True
    )


def test_file_is_valid_and_publishes_only_the_service_on_loopback(tmp_path):
    done = configured(tmp_path, POSTGRES_PASSWORD="given")

    assert done.returncode == 0, done.stderr
    services = yaml.safe_load(done.stdout)["services"]
    published = {name: service["ports"] for name, service in services.items() if "ports" in service}
    assert list(published) == ["service"] and "127.0.0.1" in str(published)


def test_there_is_no_default_password(tmp_path):
    done = configured(tmp_path)

    assert done.returncode != 0 and "Set POSTGRES_PASSWORD" in done.stderr


def test_service_and_worker_start_together_on_an_empty_postgresql_and_train(new_store):
    settings = {**new_store("postgresql"), "port": (port := free_port())}

    with running(SERVICES["service"]["command"], **settings):  # noqa: SIM117
        with running(SERVICES["worker"]["command"], **settings):
            create = [*COMMAND, "keys", "create", "me"]
            key = subprocess.check_output(create, env=environment(**settings), text=True).strip()
            eventually(lambda: is_healthy("service", 8000, port))
            with Client(f"http://127.0.0.1:{port}", api_key=key, progress=False) as client:
                model = client.train(client.upload(customers()), "churn", pipeline=TREE)
                assert len(client.predict(model, customers(5)).labels) == 5
    assert not is_healthy("service", 8000, port)
