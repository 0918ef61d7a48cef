"""`arthoi study`."""

import sys
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Literal, Unpack

import typer

from pytest_arthoi.cli.options import LayoutOption, ManifestArgument
from pytest_arthoi.registry import ModelFiles

_LISTED_CAUSES = 50


def study(
    manifest: ManifestArgument,
    protocol: Annotated[str, typer.Option(help="A shipped name, a YAML file, or `all`.")],
    out: Annotated[Path, typer.Option(help="The folder for the results and their cache.")],
    baseline: Annotated[str | None, typer.Option(help="Compare each method with this one.")] = None,
    seeds: Annotated[
        list[str] | None,
        typer.Option(
            help="The planned seeds, as 0,1,2: one that has no row fails as missing. Or `listed`, "
            "to take the rows as they are. It is needed if the numbers of seeds differ."
        ),
    ] = None,
    sampling_unit: Annotated[
        Literal["object", "case", "seed"] | None,
        typer.Option(help="What counts as independent. Default: the protocol's, or else object."),
    ] = None,
    layout: LayoutOption = None,
    diagnostics: Annotated[
        bool, typer.Option("--diagnostics", help="Add the diagnostics to records and tables.")
    ] = False,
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
        Path | None,
        typer.Option(
            help="The gate's file. Default: gate.yaml beside the manifest, here, or above."
        ),
    ] = None,
    **models: Unpack[ModelFiles],
) -> None:
    """Score many rollouts, and write a paper's tables.

    Exit status 1 means that a rollout is invalid. The tables are still written.
    """
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.report.tables import describe_study, write_study
    from pytest_arthoi.study.result import StudyResult
    from pytest_arthoi.words import printable

    with progress_bar("Scoring") as progress:
        result = write_study(
            manifest, protocol, out, baseline=baseline, seeds=",".join(seeds or ()), layout=layout,
            diagnostics=diagnostics, jobs=jobs, scheduler=scheduler, unseal=unseal, gate=gate,
            sampling_unit=sampling_unit, progress=progress, **models,
        )  # fmt: skip
    print(describe_study(result), end="")
    studies = [result] if isinstance(result, StudyResult) else list(result.studies.values())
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


def _model_option(name: str) -> Parameter:
    option = typer.Option(help=f"Add the column `{name}`, from this checkpoint.")
    kind = Annotated[Path | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind)


def _with_model_options() -> Signature:
    """Typer reads a command's options from its signature, so `**models` is spelled out."""
    *stated, _ = signature(study).parameters.values()
    return Signature([*stated, *map(_model_option, ModelFiles.__annotations__)])


study.__signature__ = _with_model_options()  # type: ignore[attr-defined]


def register(app: typer.Typer) -> None:
    app.command()(study)
