"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

LayoutOption = Annotated[
    Path | None, typer.Option(help="A YAML file that maps other keys, units and flags.")
]
UrdfOption = Annotated[
    Path | None, typer.Option(help="The object's URDF or MJCF, for its joints' types and links.")
]


ShapeOption = Annotated[
    Path | None,
    typer.Option(help="A URDF or MJCF file that draws the object of rows with no `model`."),
]
ManifestArgument = Annotated[
    Path, typer.Argument(help="CSV or JSON Lines, with a row for each planned rollout.")
]
RolloutArgument = Annotated[Path, typer.Argument(help="A rollout: common_rollout.npz.")]
JobsOption = Annotated[int | None, typer.Option(min=1, help="Workers. Default: as needed.")]
