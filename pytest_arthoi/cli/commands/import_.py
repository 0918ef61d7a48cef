"""`arthoi import`. Its sources come from the registry, and each is loaded when it is asked for."""

from types import ModuleType
from typing import Any

import typer
from typer.core import TyperGroup

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.registry import IMPORTERS


class _Sources(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(IMPORTERS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return _command(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """List the sources. One of another package that cannot be loaded does not hide the rest."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(name)) for name in IMPORTERS])


def _summary(name: str) -> str:
    try:
        return str(_command(name).get_short_help_str(200))
    except ArthoiError as error:
        return str(error)


def _command(name: str) -> Any:
    """Make a command of a source's function. Its parameters become arguments and options."""
    function = IMPORTERS.load(name)
    if isinstance(function, ModuleType):
        function = getattr(function, name.replace("-", "_"), None)
    if not callable(function):
        raise ArthoiError(
            f"the importer {name!r} at {IMPORTERS.place(name)} is not a function, or a "
            "module with a function of that name"
        )
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name)(function)
    try:
        return typer.main.get_command(app)
    except (RuntimeError, AssertionError) as error:
        raise ArthoiError(f"the importer {name!r} is not a command: {error}") from None


def register(app: typer.Typer) -> None:
    about = "Turn other tools' output into rollouts and a manifest."
    app.add_typer(typer.Typer(cls=_Sources, no_args_is_help=True, help=about), name="import")
