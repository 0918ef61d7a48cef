"""`arthoi view`."""

from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.options import LayoutOption, RolloutArgument


def view(
    rollout: RolloutArgument,
    protocol: Annotated[
        list[str],
        typer.Option(help="A protocol's name or YAML file. Give it twice to compare old and new."),
    ],
    layout: LayoutOption = None,
    urdf: Annotated[
        Path | None, typer.Option(help="The object's URDF or MJCF file, to score and to draw with.")
    ] = None,
    model: Annotated[
        Path | None, typer.Option(help="A URDF or MJCF file that is only used to draw the object.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The page. Default: the rollout's name with .html, here.")
    ] = None,
) -> None:
    """Write a page that replays a rollout and explains its verdict."""
    from pytest_arthoi.errors import ArthoiError
    from pytest_arthoi.report.record_text import describe_verdict
    from pytest_arthoi.report.view import write_flip_view, write_view

    page = out or Path(f"{rollout.stem}.html")
    if len(protocol) > 2:
        raise ArthoiError(f"--protocol is given {len(protocol)} times; a page shows one or two")
    if len(protocol) == 2:
        old, new = protocol
        records = write_flip_view(rollout, old, new, page, layout=layout, urdf=urdf, model=model)
        for label, record in zip(("old", "new"), records, strict=True):
            print(f"{label}: {describe_verdict(record)}")
    else:
        record = write_view(rollout, protocol[0], page, layout=layout, urdf=urdf, model=model)
        print(describe_verdict(record))
    print(f"Wrote {page}")


def register(app: typer.Typer) -> None:
    app.command()(view)
