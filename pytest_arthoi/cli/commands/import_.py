"""`arthoi import`. Each module of `cli/importers/` adds its own source."""

import pkgutil
from importlib import import_module

import typer

from pytest_arthoi.cli import importers


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        no_args_is_help=True, help="Turn other tools' output into rollouts and a manifest."
    )
    for module in pkgutil.iter_modules(importers.__path__):
        import_module(f"{importers.__name__}.{module.name}").register(group)
    app.add_typer(group, name="import")
