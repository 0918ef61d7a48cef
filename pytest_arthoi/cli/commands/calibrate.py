"""`arthoi calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.options import LayoutOption, ManifestArgument, ShapeOption


def calibrate(
    manifest: ManifestArgument,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for the pages and the report.")
    ],
    ratings: Annotated[
        list[Path] | None, typer.Option(help="A rater's CSV, or a folder of them. Repeatable.")
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(help="With --ratings: a shipped name or a YAML file.")
    ] = None,
    layout: LayoutOption = None,
    urdf: ShapeOption = None,
    rollouts: Annotated[int, typer.Option(min=1, help="How many rollouts to show.")] = 60,
    seed: Annotated[int, typer.Option(help="The seed of the random sample.")] = 0,
) -> None:
    """Compare a protocol's verdicts with people's ratings.

    Without --ratings, write pages that show no method and no verdict, for raters to mark. With
    --ratings, report how often each limit agrees with the raters, and name the best change. The
    protocol's file is not edited.
    """
    from pytest_arthoi.errors import ArthoiError
    from pytest_arthoi.report import calibration_page as pages

    if not ratings:
        clips, notes = pages.write_rating_pages(
            manifest, out, count=rollouts, seed=seed, layout=layout, urdf=urdf
        )
        shown = len({clip.row.key for clip in clips})
        print(f"Wrote {len(clips)} clips of {shown} rollouts to {out / pages.PAGES}")
        for note in notes:
            print(note)
        print(f"Give the raters only that folder, and not {out / pages.KEY}. They open index.html")
        print("Then run this again with --ratings THEIR.csv --protocol P")
        return
    if protocol is None:
        raise ArthoiError("--ratings needs --protocol, the one whose thresholds are to be checked")
    result = pages.write_calibration(manifest, protocol, out, ratings, layout=layout)
    print(pages.describe_calibration(result))
    print(f"Wrote {out / 'calibration.json'} and {out / 'calibration.html'}")


def register(app: typer.Typer) -> None:
    app.command()(calibrate)
