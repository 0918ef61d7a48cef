"""`arthoi schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def schema(
    name: Annotated[str, typer.Argument(help="protocol, layout, scenario or record.")],
    out: Annotated[Path | None, typer.Option(help="Write it to this file.")] = None,
) -> None:
    """Print the JSON Schema of a file format, with which editors check and complete it."""
    from pytest_arthoi.evaluation import write_result
    from pytest_arthoi.schemas import json_schema

    if out is None:
        print(json.dumps(json_schema(name), indent=2))
    else:
        write_result(out, json_schema(name))


def register(app: typer.Typer) -> None:
    app.command()(schema)
