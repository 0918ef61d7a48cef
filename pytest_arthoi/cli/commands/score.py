"""`arthoi score`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.options import LayoutOption, RolloutArgument, UrdfOption


def score(
    rollout: RolloutArgument,
    protocol: Annotated[str, typer.Option(help="A shipped name, a YAML file, or `all`.")],
    layout: LayoutOption = None,
    urdf: UrdfOption = None,
    diagnostics: Annotated[
        bool, typer.Option("--diagnostics", help="Add the diagnostics to the record.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Also write the record to this file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the record.")] = False,
) -> None:
    """Score one rollout under a protocol."""
    from pytest_arthoi.engine import load_protocols
    from pytest_arthoi.errors import RolloutError
    from pytest_arthoi.evaluation import RECORDS, files_read
    from pytest_arthoi.metric import evaluate_many
    from pytest_arthoi.report.record_text import describe_record
    from pytest_arthoi.storage.files import json_text
    from pytest_arthoi.storage.publishing import publish_file

    protocols = load_protocols([protocol], diagnostics=diagnostics)
    results = evaluate_many(rollout, protocols, layout=layout, urdf=urdf)
    if all(isinstance(result, RolloutError) for result in results):
        raise RolloutError("\n".join(map(str, results)))
    by_name = {
        each.name: {"not_applicable": str(result)} if isinstance(result, Exception) else result
        for each, result in zip(protocols, results, strict=True)
    }
    content = by_name if protocol == "all" else results[0]
    if out is not None:
        publish_file(out, json_text(content), RECORDS, files_read(rollout, protocol, layout, urdf))
    if as_json:
        print(json.dumps(content, indent=2, allow_nan=False))
        return
    texts = [
        f"{each.name}\nNot applicable: {result}"
        if isinstance(result, RolloutError)
        else describe_record(result, each)
        for each, result in zip(protocols, results, strict=True)
    ]
    print("\n\n".join(texts))


def register(app: typer.Typer) -> None:
    app.command()(score)
