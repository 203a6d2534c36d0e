from tests.service.conftest import new_store, postgresql, server, store  # noqa: F401
