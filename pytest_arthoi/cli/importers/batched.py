"""`arthoi import batched`"""

from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.log_import import (
    Case,
    Condition,
    Logs,
    Method,
    Object,
    Out,
    Reference,
    Replace,
    Seed,
    run_import,
)
from pytest_arthoi.cli.options import UrdfOption


def batched(
    logs: Logs,
    layout: Annotated[Path, typer.Option(help="A layout with environments, done or episodes.")],
    out: Out,
    method: Method,
    case: Case,
    object: Object,
    reference: Reference = None,
    urdf: UrdfOption = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="Take only the first N of each environment.")
    ] = None,
    max_gib: Annotated[int, typer.Option(min=1, help="The limit on a log's decoded size.")] = 2,
    condition: Condition = "",
    seed: Seed = 0,
    replace: Replace = False,
) -> None:
    """Split a log of many environments, or an HDF5 or Parquet data set, into its episodes."""
    from pytest_arthoi.rollout.importing.folder import Destination
    from pytest_arthoi.rollout.importing.logs import Reading, combined

    both = combined(layout, reference)
    to = Destination(out, method, case, object, condition, seed, replace)
    run_import(logs, to, Reading(lambda _: both, urdf, episodes, max_gib << 30))
