"""`arthoi audit`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from pytest_arthoi.cli.options import JobsOption, LayoutOption, ManifestArgument, ShapeOption
from pytest_arthoi.registry import DEFAULT_PROTOCOL, LEGACY_PROTOCOL

_SIDE = "A protocol's name or file, module:function, `stored`, or column:NAME of the manifest."
_GIVEN = "The protocol that a function on this side is called with."
_LISTED = 20


def _side(named: str, given: str) -> Any:
    """A colon makes a function, unless it names a column or is part of a protocol's path."""
    if ":" not in named or named.startswith("column:") or named.lower().endswith((".yaml", ".yml")):
        return named
    from pytest_arthoi.conformance.evaluators import load_function
    from pytest_arthoi.study.audit import Function

    return Function(load_function(named), given, named)


def audit(
    manifest: ManifestArgument,
    old: Annotated[str, typer.Option(help=_SIDE)],
    new: Annotated[str, typer.Option(help=_SIDE)],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for audit.json and audit.html.")
    ],
    layout: LayoutOption = None,
    urdf: ShapeOption = None,
    rankings: Annotated[
        bool, typer.Option("--rankings", help="Also show each method's change, and the ranking.")
    ] = False,
    seeds: Annotated[
        list[str] | None,
        typer.Option(help="The planned seeds, as 0,1,2, or `listed`. See `study`."),
    ] = None,
    old_protocol: Annotated[str, typer.Option(help=_GIVEN)] = LEGACY_PROTOCOL,
    new_protocol: Annotated[str, typer.Option(help=_GIVEN)] = DEFAULT_PROTOCOL,
    jobs: JobsOption = None,
) -> None:
    """Show which verdicts change if you switch evaluators, and why.

    Only visible rows are opened. Exit status 1 means that a side refused a rollout.
    """
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.report.audit_page import describe_audit, write_audit
    from pytest_arthoi.words import printable

    sides = _side(old, old_protocol), _side(new, new_protocol)
    with progress_bar("Auditing") as progress:
        result = write_audit(
            manifest,
            *sides,
            out,
            layout=layout,
            urdf=urdf,
            with_rankings=rankings,
            seeds=",".join(seeds or ()),
            jobs=jobs,
            progress=progress,
        )
    print(describe_audit(result))
    print(f"Wrote {out / 'audit.json'} and {out / 'audit.html'}")
    for row, side, cause in result.invalid[:_LISTED]:
        print(printable(f"invalid on the {side} side: {row.rollout}: {cause}"), file=sys.stderr)
    if len(result.invalid) > _LISTED:
        print(f"and {len(result.invalid) - _LISTED} more, listed in audit.json", file=sys.stderr)
    if result.invalid:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(audit)
