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
