"""The `arthoi` command. Each module of `commands/` adds its own commands through `register`."""

import gc
import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from pytest_arthoi import __version__, registry
from pytest_arthoi.errors import ArthoiError


def _show_version(asked: bool) -> None:
    if asked:
        print(f"pytest-arthoi {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Score, study and audit rollouts of simulated humanoids.

    The exit status is 0 when a command is done, also if the rollout failed. It is 1 if a check
    failed, and 2 if the input cannot be used.
    """


def application() -> typer.Typer:
    """Return the command with all its subcommands."""
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # rich's help pages cost more than importing NumPy
        pretty_exceptions_enable=False,
    )
    for module in registry.commands():
        import_module(module).register(app)
    return app


def _import_engine() -> None:
    """Import what the commands share, and hide it from the garbage collector for good.

    It lasts until the process ends, and the collector's passes over it take a sixth of a short
    command's time. No code of a user's is loaded yet: its files would not be closed at the end.
    """
    gc.disable()
    import_module("pytest_arthoi.metric")
    gc.freeze()
    gc.enable()


def main(arguments: list[str] | None = None) -> None:
    """Run the command line. Always ends in `SystemExit`."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Signs such as ° and ≤ must not end a command.
        sys.stdout.reconfigure(errors="backslashreplace")
    if arguments is None and sys.argv[1:] and {"--help", "--version"}.isdisjoint(sys.argv):
        _import_engine()
    try:
        application()(arguments, prog_name="arthoi")
    except (ArthoiError, OSError) as error:
        print(f"arthoi: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("arthoi: there is not enough free memory for this input", file=sys.stderr)
        sys.exit(2)
