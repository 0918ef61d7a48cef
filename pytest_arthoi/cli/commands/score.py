"""`arthoi score`."""

import json
from pathlib import Path
from typing import Annotated

import typer


def score(
    rollout: Annotated[Path, typer.Argument(help="A rollout: common_rollout.npz.")],
    protocol: Annotated[str, typer.Option(help="A shipped name, a YAML file, or `all`.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the record alone.")] = False,
) -> None:
    """Score one rollout under a protocol."""
    from pytest_arthoi.errors import RolloutError
    from pytest_arthoi.metric import evaluate_many
    from pytest_arthoi.protocol import load_protocols
    from pytest_arthoi.report.wording import describe_record

    protocols = load_protocols([protocol])
    results = evaluate_many(rollout, protocols)
    if all(isinstance(result, RolloutError) for result in results):
        raise RolloutError("\n".join(map(str, results)))
    if as_json:
        by_name = {
            each.name: {"not_applicable": str(result)} if isinstance(result, Exception) else result
            for each, result in zip(protocols, results, strict=True)
        }
        print(json.dumps(by_name if protocol == "all" else results[0], indent=2, allow_nan=False))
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
