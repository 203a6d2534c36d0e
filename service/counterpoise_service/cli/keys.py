"""The commands that make, list and revoke API keys."""

import sys
from typing import Annotated

import typer

from counterpoise_service.cli import printing
from counterpoise_service.cli.connecting import connected
from counterpoise_service.cli.options import AsJson, ConnectionFlags, flag


def create_key(
    name: Annotated[str, typer.Argument(help="Who or what will hold the key.")],
    place: ConnectionFlags,
    scope: Annotated[str, flag("--scope", "predict, read, write or admin.")] = "write",
) -> None:
    """Print a new key. From the first one on, the server asks every caller for a key."""
    with connected(place) as client:
        key = client.create_key(name, scope)
    print(f"The {key.scope} key of project {key.project}, shown only now:", file=sys.stderr)
    print(key.secret)


def list_keys(place: ConnectionFlags, as_json: AsJson = False) -> None:
    """List the keys, newest first."""
    with connected(place) as client:
        found = list(client.keys.list())
    header = ["id", "name", "project", "scope", "revoked (UTC)"]
    rows = [
        (k.id, k.name, k.project, k.scope, k.revoked_at and f"{k.revoked_at:%F %R}") for k in found
    ]
    printing.show(found, lambda _: printing.table("Keys", header, rows), as_json)
    if not found and not as_json:
        printing.line("There are no keys yet.")


def revoke_key(
    id: Annotated[str, typer.Argument(help="From the list.")], place: ConnectionFlags
) -> None:
    """Revoke a key. Every server refuses it within a second."""
    with connected(place) as client:
        client.keys.delete(id)
