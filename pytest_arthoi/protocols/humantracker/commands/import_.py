"""`arthoi import humantracker`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

_NAMED_ABSENT = 20


def humantracker(
    exports: Annotated[
        list[Path], typer.Argument(metavar="EXPORT...", help="Folders with a rollouts.jsonl.")
    ],
    motions: Annotated[Path, typer.Option(help="The folder with Daily/, Ground/ and so on.")],
    robot: Annotated[Path, typer.Option(help="The G1's MJCF file. Meshes may be absent.")],
    out: Annotated[Path, typer.Option(help="The folder for the rollouts and manifest.csv.")],
    test_json: Annotated[
        Path | None,
        typer.Option(help="The motions that each tracker must run. Default: MOTIONS/test.json."),
    ] = None,
    method: Annotated[str | None, typer.Option(help="Another name for the tracker.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The number of this run of the tracker.")] = 0,
) -> None:
    """Turn HumanTracker exports into rollouts and a manifest for `arthoi study`."""
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.rollout.humantracker.importer import import_exports

    with progress_bar("importing") as progress:
        done = import_exports(
            exports,
            motions=motions,
            robot=robot,
            out=out,
            motion_list=test_json,
            method=method,
            seed=seed,
            progress=progress,
        )
    for sentence in done.absent[:_NAMED_ABSENT]:
        print(f"missing: {sentence}", file=sys.stderr)
    if done.replaced:
        print(f"Replaced the earlier import of {', '.join(done.replaced)} with seed {seed}.")
    absent = f"; {len(done.absent)} more are missing and count as failures" if done.absent else ""
    print(f"Imported {done.rollouts} rollouts{absent}. Manifest: {done.manifest}")
