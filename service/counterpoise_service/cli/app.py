"""The table of commands, and how a command fails."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import typer

from counterpoise.errors import CounterpoiseError
from counterpoise_service.cli import examining, service, stored, training
from counterpoise_service.cli.options import with_groups
from counterpoise_service.collector import collect_less_often
from counterpoise_service.terminal import printable

COMMANDS: dict[str, Callable[..., None]] = {
    "serve": service.serve,
    "worker": service.worker,
    "train": training.train,
    "predict": training.predict,
    "profile": examining.profile,
    "resample": examining.resample,
    "compare": examining.compare,
    "outliers": examining.outliers,
    "openapi": service.openapi,
}
# A group that is given no command runs its `list`.
GROUPS: dict[str, dict[str, Callable[..., None]]] = {
    "models": {
        "list": stored.list_models,
        "show": stored.show_model,
        "decide": stored.decide,
        "delete": stored.delete_model,
    },
    "datasets": {"list": stored.list_datasets, "delete": stored.delete_dataset},
}


class ListsByDefault(typer.core.TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] != "--help"):
            args = ["list", *args]
        return super().parse_args(ctx, args)


def build() -> typer.Typer:
    summary = "Characterize, train and serve models for tables whose interesting rows are rare."
    app = _typer(COMMANDS, help=summary, no_args_is_help=True)
    for name, commands in GROUPS.items():
        summary = f"Stored {name}: {', '.join(commands)}."
        app.add_typer(_typer(commands, help=summary, cls=ListsByDefault), name=name)
    return app


def main() -> None:
    collect_less_often()
    try:
        build()(prog_name="counterpoise")
    except (CounterpoiseError, OSError) as error:
        sys.exit(f"Error: {printable(error)}")


def _typer(commands: Mapping[str, Callable[..., None]], **options: Any) -> typer.Typer:
    app = typer.Typer(
        add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, **options
    )
    for name, command in commands.items():
        app.command(name)(with_groups(command))
    return app
