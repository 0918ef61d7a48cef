"""`arthoi import hdmi`"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.log_import import Condition, Method, Out, Replace, Seed, run_import
from pytest_arthoi.cli.options import LayoutOption
from pytest_arthoi.errors import ArthoiError


def hdmi(
    motion: Annotated[Path, typer.Argument(help="The folder of motion.npz and meta.json.")],
    urdf: Annotated[Path, typer.Option(help="The object's MJCF or URDF file.")],
    out: Out,
    logs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[ROLLOUT]...",
            help="Files with the keys of motion.npz. With none, OUT/CASE.npz gets the reference.",
        ),
    ] = None,
    part: Annotated[
        list[str] | None, typer.Option(help="The part behind each column of object_contact.")
    ] = None,
    method: Method = "",
    case: Annotated[str, typer.Option(help="Default: the name of MOTION.")] = "",
    object: Annotated[str, typer.Option(help="Default: the name of the --urdf file.")] = "",
    layout: LayoutOption = None,
    condition: Condition = "",
    seed: Seed = 0,
    replace: Replace = False,
) -> None:
    """Import a reference as HDMI ships it, alone or with rollouts that are saved like it."""
    folder = motion.resolve().parent if motion.is_file() else motion.resolve()
    case, object = case or folder.name, object or urdf.stem
    from pytest_arthoi.rollout.importing.folder import Destination
    from pytest_arthoi.rollout.importing.hdmi import hdmi_layout
    from pytest_arthoi.rollout.importing.logs import Reading, import_reference

    layout_of = partial(hdmi_layout, folder, urdf, part or (), layout)
    if logs and not method:
        raise ArthoiError("--method is missing; give the controller's name for the manifest")
    if logs:
        to = Destination(out, method, case, object, condition, seed, replace)
        run_import(logs, to, Reading(layout_of, urdf))
    else:
        import_reference(layout_of(None), urdf, out / f"{case}.npz", replace=replace)
        print(f"Imported the reference, for use as --reference: {out / case}.npz")
