"""`arthoi lock`."""

import sys
from pathlib import Path

import typer

from pytest_arthoi.cli.commands.gate import GateOption


def lock(gate: GateOption = Path("gate.yaml")) -> None:
    """Pass G1 to G6, then record the hashes of protocol, layout, manifest, verdicts and evaluator.

    Run it again to record a new method's rows. Exit status 1 means that a check failed, and
    that nothing was written.
    """
    from pytest_arthoi.migration.conditions.locking import write_lock
    from pytest_arthoi.migration.lock.gate_file import GateFailed

    try:
        write_lock(gate, lambda line: print(line, flush=True))
    except GateFailed as failure:
        print(f"arthoi: {failure}", file=sys.stderr)
        raise typer.Exit(1) from None


def register(app: typer.Typer) -> None:
    app.command()(lock)
