"""`arthoi calibrate`."""

from pathlib import Path
from typing import Annotated

import typer


def calibrate(
    manifest: Annotated[Path, typer.Argument(help="A study's manifest: CSV or JSON Lines.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the pages, key and report.")],
    ratings: Annotated[
        list[Path] | None, typer.Option(help="A rater's CSV, or a folder of them. Repeatable.")
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(help="With --ratings: a shipped name or a YAML file.")
    ] = None,
    layout: Annotated[Path | None, typer.Option(help="Maps a foreign file's arrays.")] = None,
    urdf: Annotated[
        Path | None, typer.Option(help="The one object's URDF or MJCF file, to draw its shape.")
    ] = None,
    rollouts: Annotated[int, typer.Option(min=1, help="How many rollouts to show.")] = 60,
    seed: Annotated[int, typer.Option(help="Chooses and shuffles them.")] = 0,
) -> None:
    """Check thresholds against people's eyes, blind to methods and verdicts.

    Without --ratings, write the pages that raters mark. With it, report how well they agree with
    each other and with each candidate threshold. The protocol is never edited.
    """
    from pytest_arthoi.errors import ArthoiError
    from pytest_arthoi.report import calibration_page as pages

    if not ratings:
        clips, unreadable = pages.write_rating_pages(
            manifest, out, count=rollouts, seed=seed, layout=layout, urdf=urdf
        )
        shown = len({clip.row.key for clip in clips})
        print(f"Wrote {len(clips)} clips of {shown} rollouts to {out / pages.PAGES}")
        if unreadable:
            print(f"Passed over, as missing or unreadable: {unreadable}")
        print(f"Give raters that folder alone: they open index.html. Keep {out / pages.KEY} back")
        print("Then run this again with --ratings THEIR.csv --protocol P")
        return
    if protocol is None:
        raise ArthoiError("--ratings needs --protocol, the one whose thresholds are to be checked")
    result = pages.write_calibration(manifest, protocol, out, ratings, layout=layout)
    print(pages.describe_calibration(result))
    print(f"Wrote {out / 'calibration.json'} and {out / 'calibration.html'}")


def register(app: typer.Typer) -> None:
    app.command()(calibrate)
