"""From flags to settings, and to a client of the local store or of a server."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from counterpoise.errors import InputError
from counterpoise_service.cli import printing
from counterpoise_service.cli.options import ConnectionFlags, ReadFlags, StoreFlags, given
from counterpoise_service.errors import SetupError
from counterpoise_service.garbage_collection import end_start

if TYPE_CHECKING:
    from counterpoise.tables.locations import Location
    from counterpoise_service.client import Client
    from counterpoise_service.datasets.schemas import Dataset
    from counterpoise_service.settings import Settings


def settings_of(store: StoreFlags, **flags: Any) -> "Settings":
    from pydantic import ValidationError

    from counterpoise_service.settings import Settings

    try:
        return Settings(**given(data_dir=store.data_dir, database_url=store.database_url, **flags))
    except ValidationError as error:
        fault = error.errors()[0]
        raise SetupError(f"The setting {fault['loc'][0]!r}: {fault['msg']}.") from None


@contextmanager
def connected(place: ConnectionFlags, job_kind: str | None = None) -> Iterator["Client"]:
    """`job_kind` is the kind of job that the command will ask for, if any."""
    with ExitStack() as stack:
        transport = None
        if place.url is None:
            from counterpoise_service.cli.embedded import embedded_server

            server = embedded_server(settings_of(place), job_kind, _project_of(place))
            transport = stack.enter_context(server)
        elif place.project:
            raise InputError("With --url, the API key decides the project. Leave out --project.")
        from counterpoise_service.client import Client

        end_start()
        url = place.url or "http://localhost"
        yield stack.enter_context(Client(url, api_key=place.api_key, transport=transport))


def _project_of(place: ConnectionFlags) -> str:
    from counterpoise_service.schemas import DEFAULT_PROJECT, NAME_PATTERN

    if place.project is not None and not re.fullmatch(NAME_PATTERN, place.project):
        raise InputError("A project's name has up to 100 letters, digits, '_', '.' and '-'.")
    return place.project or DEFAULT_PROJECT


@contextmanager
def uploaded(client: "Client", file: "Location", reading: ReadFlags) -> Iterator["Dataset"]:
    """The dataset may be an earlier command's, and so is not this one's to delete."""
    with client.uploaded(file, **reading.options()) as dataset:
        printing.warn(f"{dataset.name}: {warning}" for warning in dataset.warnings)
        yield dataset
