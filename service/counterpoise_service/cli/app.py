"""The table of commands, and how a command fails."""

import sys
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Annotated, Any

import typer

from counterpoise.errors import CounterpoiseError
from counterpoise_service.cli import (
    database,
    evaluating,
    examining,
    keys,
    labelling,
    methods,
    monitoring,
    predicting,
    registry,
    retraining,
    service,
    stored,
    streams,
    training,
)
from counterpoise_service.cli.locations import with_query
from counterpoise_service.cli.options import with_groups
from counterpoise_service.garbage_collection import begin_start
from counterpoise_service.terminal import printable

COMMANDS: dict[str, Callable[..., None]] = {
    "serve": service.serve,
    "worker": service.worker,
    "train": training.train,
    "predict": predicting.predict,
    "evaluate": evaluating.evaluate,
    "profile": examining.profile,
    "resample": examining.resample,
    "compare": examining.compare,
    "outliers": examining.outliers,
    "label": labelling.label,
    "methods": methods.methods,
    "openapi": service.openapi,
}
# A group that is given no command runs its `list`, if it has one.
GROUPS: dict[str, dict[str, Callable[..., None]]] = {
    "models": {
        "list": stored.list_models,
        "show": stored.show_model,
        "decide": stored.decide,
        "delete": stored.delete_model,
        "promote": registry.promote,
        "rollback": registry.roll_back,
        "unalias": registry.delete_alias,
        "history": registry.history,
        "lineage": registry.lineage,
        "document": evaluating.document,
        "export": registry.export_model,
        "import": registry.import_model,
        "drift": monitoring.drift,
        "label": monitoring.label,
        "labels": monitoring.list_labels,
        "unlabel": monitoring.delete_labels,
        "performance": monitoring.performance,
        "refit": monitoring.refit,
        "retrain": retraining.retrain,
    },
    "streams": {
        "list": streams.list_streams,
        "create": streams.create,
        "show": streams.show,
        "score": streams.score,
        "append": streams.append,
        "export": streams.export,
        "snapshot": streams.snapshot,
        "erase": streams.erase,
        "delete": streams.delete,
    },
    "datasets": {
        "list": stored.list_datasets,
        "retype": stored.retype_dataset,
        "delete": stored.delete_dataset,
    },
    "keys": {"list": keys.list_keys, "create": keys.create_key, "revoke": keys.revoke_key},
    "db": {"backup": database.backup, "restore": database.restore, "upgrade": database.upgrade},
}

SUMMARIES = {
    "models": "List, promote, monitor and export the stored models.",
    "streams": "Keep logs of events that models score against, and their late labels.",
    "datasets": "List, retype or delete the uploaded tables.",
    "keys": "List, create or revoke API keys.",
    "db": "Back up, restore or upgrade the database.",
}
VARIABLES = "Each flag is also a variable: --data-dir is COUNTERPOISE_DATA_DIR."


class ListsByDefault(typer.core.TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not args or (args[0].startswith("-") and args[0] != "--help"):
            args = ["list", *args]
        return super().parse_args(ctx, args)


def build() -> typer.Typer:
    summary = "Characterize, train and serve models for tables whose interesting rows are rare."
    app = _typer(COMMANDS, help=summary, epilog=VARIABLES)
    app.callback()(_options)
    for name, commands in GROUPS.items():
        group = ListsByDefault if "list" in commands else None
        app.add_typer(_typer(commands, help=SUMMARIES[name], cls=group), name=name)
    return app


def main() -> None:
    begin_start()
    try:
        build()(prog_name="counterpoise")
    except (CounterpoiseError, OSError) as error:
        sys.exit(f"Error: {printable(error)}")


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        print(f"counterpoise {version('counterpoise')}")
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


def _typer(commands: Mapping[str, Callable[..., None]], **options: Any) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        **options,
    )
    for name, command in commands.items():
        app.command(name)(with_groups(with_query(command)))
    return app
