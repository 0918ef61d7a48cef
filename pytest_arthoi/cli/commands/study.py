"""`arthoi study`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

_LISTED_CAUSES = 50


def study(
    manifest: Annotated[Path, typer.Argument(help="CSV or JSON Lines: a row per planned rollout.")],
    protocol: Annotated[str, typer.Option(help="A shipped name, a YAML file, or `all`.")],
    out: Annotated[Path, typer.Option(help="The folder for the results and their cache.")],
    baseline: Annotated[str | None, typer.Option(help="Compare each method with this one.")] = None,
    seeds: Annotated[
        list[str] | None,
        typer.Option(help="The planned seeds, as 0,1,2. One that has no row fails as missing."),
    ] = None,
    layout: Annotated[Path | None, typer.Option(help="A layout for foreign files.")] = None,
    diagnostics: Annotated[
        bool, typer.Option("--diagnostics", help="Add the diagnostics D1 to D6.")
    ] = False,
    humanscore: Annotated[
        Path | None, typer.Option(help="Add HumanScore, from this checkpoint.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(help="Workers. Default: one per core, if the study is large.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Score on the Dask cluster at this address.")
    ] = None,
    unseal: Annotated[
        bool, typer.Option("--unseal", help="Score the private rows too. The lock records it.")
    ] = False,
    gate: Annotated[
        Path | None, typer.Option(help="The gate's file. Default: gate.yaml beside the manifest.")
    ] = None,
) -> None:
    """Turn a manifest of rollouts into a paper's tables, with intervals over objects."""
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.report.tables import ranking_tables, study_tables, write_study
    from pytest_arthoi.report.tables.formats import as_plain, printable
    from pytest_arthoi.report.tables.wording import source_of
    from pytest_arthoi.study.result import StudyResult

    with progress_bar("Scoring") as progress:
        result = write_study(
            manifest, protocol, out, baseline=baseline, seeds=",".join(seeds or ()), layout=layout,
            diagnostics=diagnostics, humanscore=humanscore, jobs=jobs, scheduler=scheduler,
            unseal=unseal, gate=gate, progress=progress,
        )  # fmt: skip
    summary = result.summary
    if isinstance(result, StudyResult):
        studies, shown = [result], ("main", "comparisons", "ledger")
        tables = [
            table for table in study_tables(summary) if table.name.removeprefix("private_") in shown
        ]
        print(source_of(summary["protocol"]), end="\n\n")
    else:
        studies, tables = list(result.studies.values()), ranking_tables(summary)[:1]
    for table in tables:
        print(as_plain(table), end="\n\n")
    for row in summary.get("not_applicable", ()):
        print(printable(f"Not applicable: {row['protocol']} {row['reason']}"))
    for note in summary["notes"]:
        print(printable(note))
    scores = studies[0].scores
    print(
        printable(f"Wrote {out}: {len(scores.rows):,} rollouts, {scores.cached:,} from the cache.")
    )

    causes = {
        f"{row['rollout']} ({row['method']}, {row['case']}, seed {row['seed']}): {row['cause']}": 0
        for each in studies
        for row in each.summary["invalid"]
    }
    for cause in list(causes)[:_LISTED_CAUSES]:
        print(printable(f"invalid: {cause}"), file=sys.stderr)
    if len(causes) > _LISTED_CAUSES:
        print(f"and {len(causes) - _LISTED_CAUSES:,} more: see tables/invalid.csv", file=sys.stderr)
    raise typer.Exit(1 if causes else 0)


def register(app: typer.Typer) -> None:
    app.command()(study)
