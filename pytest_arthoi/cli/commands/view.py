"""`arthoi view`."""

from pathlib import Path
from typing import Annotated

import typer


def view(
    rollout: Annotated[Path, typer.Argument(help="A rollout: common_rollout.npz.")],
    protocol: Annotated[str, typer.Option(help="A shipped name or a YAML file.")],
    layout: Annotated[Path | None, typer.Option(help="Maps a foreign file's arrays.")] = None,
    urdf: Annotated[
        Path | None, typer.Option(help="The object's URDF or MJCF file, to draw its shape.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The page. Default: the rollout's name with .html, here.")
    ] = None,
) -> None:
    """Write a page that replays one rollout and shows why it passed or failed."""
    from pytest_arthoi.report.record_text import describe_verdict
    from pytest_arthoi.report.view import write_view

    page = out or Path(f"{rollout.stem}.html")
    print(describe_verdict(write_view(rollout, protocol, page, layout=layout, urdf=urdf)))
    print(f"Wrote {page}")


def register(app: typer.Typer) -> None:
    app.command()(view)
