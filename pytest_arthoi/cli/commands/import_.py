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
        """Make a command of a source's function. Its parameters become arguments and options."""
        function = IMPORTERS.load(cmd_name)
        if isinstance(function, ModuleType):
            function = getattr(function, cmd_name.replace("-", "_"), None)
        if not callable(function):
            raise ArthoiError(
                f"the importer {cmd_name!r} at {IMPORTERS.place(cmd_name)} is no function, and no "
                "module with a function of that name"
            )
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(cmd_name)(function)
        try:
            return typer.main.get_command(app)
        except (RuntimeError, AssertionError) as error:
            raise ArthoiError(f"the importer {cmd_name!r} is no command: {error}") from None


def register(app: typer.Typer) -> None:
    about = "Turn other tools' output into rollouts and a manifest."
    app.add_typer(typer.Typer(cls=_Sources, no_args_is_help=True, help=about), name="import")
