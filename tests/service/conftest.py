import pytest

from counterpoise_service.database.startup import open_database
from counterpoise_service.settings import Settings
from tests.fixtures.postgresql import program, running_postgresql
from tests.fixtures.server import running_server
from tests.service.streams import HISTORY, payments
from tests.service.support import LINEAR, customers, upload


@pytest.fixture(scope="session")
def postgresql():
    if not program("initdb"):
        pytest.skip("PostgreSQL's server is not installed")
    with running_postgresql(is_durable=False) as server:
        yield server


@pytest.fixture(scope="session")
def new_store(tmp_path_factory, request):
    """Makes the settings of an empty store. Every test gets its database from here."""

    def make(kind=None):
        folder = tmp_path_factory.mktemp("store")
        url = f"sqlite:///{folder}/test.db"
        if (kind or request.config.getoption("database")) == "postgresql":
            url = request.getfixturevalue("postgresql").new_database()
        return {"data_dir": folder, "database_url": url, "warm_up": False}

    return make


@pytest.fixture(scope="session")
def store(new_store):
    return new_store()


@pytest.fixture(scope="session")
def server(store):
    with running_server(**store, max_body_bytes=4_000_000, max_upload_bytes=60_000_000) as server:
        yield server


@pytest.fixture(scope="session")
def database(store, server):
    """The shared server's database."""
    database = open_database(Settings(**store))
    yield database
    database.engine.dispose()


@pytest.fixture(scope="session")
def dataset_id(server):
    return upload(server, customers(), name="customers.csv")


@pytest.fixture(scope="session")
def train(server, dataset_id):
    def train(**body):
        usual = {
            "dataset_id": dataset_id,
            "target": "churn",
            "ignore": ["spend"],
            "pipeline": LINEAR,
        }
        return server.run("models", **usual | body)

    return train


@pytest.fixture(scope="session")
def model(train):
    """Shared, so its decision must stay as it is."""
    return train(name="shared")


@pytest.fixture(scope="session")
def regression_model(train):
    return train(name="spend", target="spend", ignore=["churn"])


@pytest.fixture(scope="session")
def new_rows():
    return customers(40, seed=1).drop("churn", "spend")


@pytest.fixture(scope="session")
def payments_id(server):
    return upload(server, payments())


@pytest.fixture(scope="session")
def train_on_payments(server, payments_id):
    usual = {"dataset_id": payments_id, "target": "fraud", "pipeline": LINEAR, "time": "at"}
    return lambda **body: server.run("models", **usual | {"ignore": ["ref"]} | body)


@pytest.fixture(scope="session")
def plain(train_on_payments):
    return train_on_payments(name="plain", ignore=["ref", "card"])


@pytest.fixture(scope="session")
def with_history(train_on_payments):
    return train_on_payments(name="watchful", history=HISTORY)
