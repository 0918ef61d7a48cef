"""`arthoi gate init` and `arthoi gate sign`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

GateOption = Annotated[Path, typer.Option(metavar="FILE", help="The gate's file.")]


def init(
    manifest: Annotated[Path, typer.Argument(help="The study's manifest, private rows included.")],
    protocol: Annotated[
        str, typer.Option(help="final_metrics_v1, or its file with your own numbers.")
    ] = "final_metrics_v1",
    layout: Annotated[Path | None, typer.Option(help="A layout for foreign files.")] = None,
    old: Annotated[
        str, typer.Option(help="The audit's old side: `stored`, or module:function.")
    ] = "stored",
    evaluator: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="What production calls. Default: built-in."),
    ] = None,
    evaluator_cmd: Annotated[
        str | None, typer.Option(help="Or a program: 'prog {rollout} {protocol}'.")
    ] = None,
    source: Annotated[
        list[Path] | None, typer.Option(help="A file or folder of the evaluator. Repeatable.")
    ] = None,
    gate: GateOption = Path("gate.yaml"),
) -> None:
    """Write an unsigned gate.yaml."""
    from pytest_arthoi.migration.conditions.init import init_gate

    project = init_gate(
        manifest, gate, protocol=protocol, layout=layout, old=old, function=evaluator,
        command=evaluator_cmd, sources=source or (),
    )  # fmt: skip
    print(f"Wrote {gate}: {len(project.visible)} visible rows, {len(project.private)} private.")
    print(f"Next: read it, and run `pytest --arthoi-gate={shlex.quote(str(gate))}`")


def sign(
    name: Annotated[str, typer.Argument(metavar="G1|G2", help="The gate to sign.")],
    by: Annotated[str | None, typer.Option(metavar="NAME", help="The person who signs.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Only show; sign nothing.")] = False,
    gate: GateOption = Path("gate.yaml"),
) -> None:
    """Show what a gate covers, then record a name, the date and the hashes.

    G1: the primary verdict, the thresholds and the margin. G2: the final window, the phase
    settings, the aggregation and the checkpoint rule.
    """
    from pytest_arthoi.errors import ArthoiError
    from pytest_arthoi.migration.conditions.review import review
    from pytest_arthoi.migration.lock.project import Project
    from pytest_arthoi.migration.lock.signatures import record_signature

    if by is None and not show:
        raise ArthoiError('say who signs with --by "Your Name", or only look with --show')
    project, name = Project(gate), name.upper()
    print(review(project, name), end="\n\n")
    if show or by is None:
        print("Nothing was signed.")
    else:
        signature = record_signature(project, name, by)
        print(f"{name} is signed by {signature.by} on {signature.date}, in {gate}.")


def register(app: typer.Typer) -> None:
    group = typer.Typer(
        no_args_is_help=True, rich_markup_mode=None, help="Set up and sign the migration gate."
    )
    group.command()(init)
    group.command()(sign)
    app.add_typer(group, name="gate")
