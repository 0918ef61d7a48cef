"""`arthoi schema`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def schema(
    name: Annotated[str, typer.Argument(help="protocol, layout, scenario or record.")],
    out: Annotated[Path | None, typer.Option(help="Write it to this file.")] = None,
) -> None:
    """Print the JSON Schema of a file format, for your editor."""
    from pytest_arthoi.schemas import json_schema
    from pytest_arthoi.storage.files import json_text
    from pytest_arthoi.storage.publishing import json_kind, publish_file

    if out is None:
        print(json.dumps(json_schema(name), indent=2))
    else:
        kind = json_kind("a schema of this package", lambda x: "pytest-arthoi " in x["title"])
        publish_file(out, json_text(json_schema(name)), kind)


def register(app: typer.Typer) -> None:
    app.command()(schema)
