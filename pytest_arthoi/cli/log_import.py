"""What the built-in sources of `arthoi import` share: their options, and their last step."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from pytest_arthoi.rollout.importing.folder import Destination
    from pytest_arthoi.rollout.importing.logs import Reading

Logs = Annotated[list[Path], typer.Argument(metavar="LOG...", help=".npz, HDF5 or Parquet files.")]
Out = Annotated[Path, typer.Option(help="The folder for the rollouts and manifest.csv.")]
Method = Annotated[str, typer.Option(help="The controller's name in the manifest.")]
Case = Annotated[str, typer.Option(help="The reference's name in the manifest.")]
Object = Annotated[str, typer.Option(help="The object's name in the manifest.")]
Condition = Annotated[str, typer.Option(help="A test condition, such as damping_x4.")]
Seed = Annotated[int, typer.Option(min=0, help="The first rollout's seed. The next ones follow.")]
Replace = Annotated[
    bool,
    typer.Option("--replace", help="Drop earlier rollouts of this method, case and condition."),
]
Reference = Annotated[Path | None, typer.Option(help="The .npz file that holds the reference.")]


def run_import(logs: Sequence[Path], to: "Destination", reading: "Reading") -> None:
    """Import the logs, and say what was done."""
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.rollout.importing.logs import import_logs

    with progress_bar("importing") as progress:
        files, late = import_logs(logs, to, reading, progress)
    print(f"Imported {files[0]}" if len(files) == 1 else f"Imported {len(files)} rollouts")
    if late:
        print(
            f"Episodes left out, whatever their result: {late}. They begin too late "
            "for the log to hold the reference's last frame"
        )
    print(f"Manifest: {to.manifest}")
