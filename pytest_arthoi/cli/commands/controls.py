"""`arthoi controls`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.options import JobsOption, LayoutOption, ManifestArgument, ShapeOption


def controls(
    manifest: ManifestArgument,
    protocol: Annotated[str, typer.Option(help="A protocol's name or YAML file.")],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the table and the replays.")
    ] = Path("controls"),
    evaluator: Annotated[
        str | None,
        typer.Option(metavar="MODULE:FUNCTION", help="Test your own evaluator of the protocol."),
    ] = None,
    evaluator_cmd: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="The same, for an evaluator's command.")
    ] = None,
    case: Annotated[
        list[str] | None,
        typer.Option(help="Test only this case, and replay all of its controls. Repeatable."),
    ] = None,
    layout: LayoutOption = None,
    urdf: ShapeOption = None,
    jobs: JobsOption = None,
) -> None:
    """Test a protocol on your own cases.

    It derives rollouts whose right verdict is known from each visible case. Exit status 1 means
    that a verdict is wrong, or that a case could not be tested.
    """
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.errors import ArthoiError
    from pytest_arthoi.report.controls_page import PAGE, describe_controls, write_controls
    from pytest_arthoi.study.audit import Function

    if evaluator and evaluator_cmd:
        raise ArthoiError("give --evaluator or --evaluator-cmd, not both")
    with ExitStack() as stack:
        judge: str | Function = protocol
        if named := evaluator or evaluator_cmd:
            from pytest_arthoi.conformance.evaluators import load_command, load_function

            code = load_function(named) if evaluator else load_command(named)
            judge = Function(stack.enter_context(closing(code)), protocol, named)
        progress = stack.enter_context(progress_bar("Testing"))
        result = write_controls(
            manifest, judge, out, layout=layout, urdf=urdf, cases=case or (), jobs=jobs,
            progress=progress,
        )  # fmt: skip
    print(describe_controls(result))
    print(f"Wrote {out / PAGE}")
    if not result.sound:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(controls)
