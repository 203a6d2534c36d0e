"""List, read and delete, which every resource has."""

from collections.abc import Iterator
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from counterpoise_service.client.connection import Connection
from counterpoise_service.schemas import Item, Page, Resource

Listed = TypeVar("Listed", bound=BaseModel)
Whole = TypeVar("Whole", bound=BaseModel)


def id_of(resource: Resource | str) -> str:
    return resource if isinstance(resource, str) else resource.id


class Collection(Generic[Listed, Whole]):
    """One kind of stored resource. `list` gives summaries, and `get` a whole item."""

    def __init__(
        self, connection: Connection, name: str, listed: type[Listed], whole: type[Whole]
    ) -> None:
        self._connection = connection
        self._name, self._listed, self._whole = name, listed, whole

    def path(self, resource: Resource | str) -> str:
        return f"/v1/{self._name}/{quote(id_of(resource), safe=':')}"

    def call(self, method: str, resource: Resource | str, route: str, **request: Any) -> bytes:
        # A request to a route under one item.
        return self._connection.call(method, f"{self.path(resource)}/{route}", **request)

    def list_under(self, resource: Resource | str, route: str, item: type[Item]) -> list[Item]:
        # All the pages of a list under one item.
        return [*paged(self._connection, f"{self.path(resource)}/{route}", item, {"limit": 1000})]

    def list(self, **filters: str | None) -> Iterator[Listed]:
        """Every item, newest first, fetched a page at a time."""
        return paged(self._connection, f"/v1/{self._name}", self._listed, filters)

    def get(self, resource: Resource | str) -> Whole:
        """One item, whole, by its id."""
        return self._whole.model_validate_json(self._connection.call("GET", self.path(resource)))

    def delete(self, resource: Resource | str) -> None:
        """Delete one item, by its id."""
        self._connection.call("DELETE", self.path(resource))


def paged(connection: Connection, path: str, item: Any, filters: dict[str, Any]) -> Iterator[Any]:
    offset: int | None = 0
    while offset is not None:
        reply = connection.call("GET", path, params={**filters, "offset": offset})
        page = Page[item].model_validate_json(reply)
        yield from page.items
        offset = page.next_offset
