"""`arthoi lock`."""

from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.commands.gate import DEFAULT_GATE, GateOption, exit_if_not_met, say


def lock(
    records: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="For a lock of version 0.1.0: the records.jsonl of a study by that version, if it "
            "is not near the gate or the manifest.",
        ),
    ] = None,
    afresh: Annotated[
        bool,
        typer.Option("--afresh", help="Before unsealing: accept changed references and records."),
    ] = False,
    accept_figures: Annotated[
        str,
        typer.Option(
            metavar="REASON", help="Accept that an upgrade changes a study's means or intervals."
        ),
    ] = "",
    gate: GateOption = DEFAULT_GATE,
) -> None:
    """Lock the protocol, the data and the code, in gate.lock.

    The conditions G1 to G6 of `arthoi gate` must be met. Run it again after you add a method, or
    upgrade pytest-arthoi. Exit status 1 means that a check failed, and that nothing was written.
    """
    from pytest_arthoi.migration.locking import write_lock
    from pytest_arthoi.migration.project import Project

    with exit_if_not_met():
        write_lock(Project(gate), say, study=records, afresh=afresh, reason=accept_figures)


def register(app: typer.Typer) -> None:
    app.command()(lock)
