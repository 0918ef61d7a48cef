"""`arthoi inspect`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.options import LayoutOption, UrdfOption
from pytest_arthoi.errors import ArthoiError


def inspect(
    file: Annotated[Path, typer.Argument(help="An .npz, HDF5 or Parquet file, in any layout.")],
    layout: LayoutOption = None,
    urdf: UrdfOption = None,
    draft: Annotated[Path | None, typer.Option(help="Save the drafted layout here.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
) -> None:
    """List a file's arrays, and check them for faults.

    It also lists the protocols that can score the file, and drafts a layout if one is needed.
    """
    from pytest_arthoi.inspection import describe_inspection, inspect_rollout
    from pytest_arthoi.storage.files import write_text

    if draft is not None and (layout is not None or draft.exists()):
        cause = "--layout is given" if layout else "it is already there, and may hold your edits"
        raise ArthoiError(f"{draft}: no draft is written, as {cause}")
    result = inspect_rollout(file, layout=layout, urdf=urdf)
    print(json.dumps(asdict(result), indent=2) if as_json else describe_inspection(result))
    if draft is not None and result.draft:
        write_text(draft, result.draft)
    elif draft is not None:
        typer.echo(f"{draft}: not written, as {file} needs no layout", err=True)


def register(app: typer.Typer) -> None:
    app.command()(inspect)
