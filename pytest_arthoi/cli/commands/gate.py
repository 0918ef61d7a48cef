"""`arthoi gate`, and its commands `init`, `set`, `accept` and `approve`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from pytest_arthoi.errors import ArthoiError
from pytest_arthoi.registry import DEFAULT_PROTOCOL, PROTOCOLS

GateOption = Annotated[Path, typer.Option(metavar="FILE", help="The gate's file.")]
DEFAULT_GATE = Path("gate.yaml")

say = partial(print, flush=True)

_FUNCTION = "MODULE:FUNCTION"
_DEFAULTS_OF_INIT = {"protocol": DEFAULT_PROTOCOL, "audit.old": "stored"}


@contextmanager
def exit_if_not_met() -> Iterator[None]:
    """End with status 1, the problem and the next step, if a condition is not met."""
    from pytest_arthoi.migration.gate_file import NotMet

    try:
        yield
    except NotMet as failure:
        print(f"\n{failure}", file=sys.stderr)
        raise typer.Exit(1) from None


def status(context: typer.Context, gate: GateOption = DEFAULT_GATE) -> None:
    """Show the conditions for switching your default protocol.

    It also shows the next step. The exit status is 1 until all eight conditions are met.
    """
    if context.invoked_subcommand:
        if gate != DEFAULT_GATE:
            context.default_map = {context.invoked_subcommand: {"gate": gate}}
        return
    from pytest_arthoi.migration.conditions import CONDITIONS, report
    from pytest_arthoi.migration.match import next_step
    from pytest_arthoi.migration.project import Project

    project = Project(gate)
    with exit_if_not_met():
        report(project, CONDITIONS, say)
    print(f"\nAll eight conditions are met.\nNext: {next_step(project)}")


def write(
    context: typer.Context,
    manifest: Annotated[
        str | None, typer.Argument(help="The study's manifest, private rows included.")
    ] = None,
    protocol: Annotated[
        str | None,
        typer.Option(help=f"The new protocol: a name or a YAML file. Default: {DEFAULT_PROTOCOL}."),
    ] = None,
    layout: Annotated[
        str | None, typer.Option(metavar="FILE", help="A layout for other key names.")
    ] = None,
    seeds: Annotated[
        str | None, typer.Option(help="The planned seeds, as 0,1,2, or `listed`.")
    ] = None,
    old: Annotated[
        str | None,
        typer.Option(help="The old verdicts: module:function or column:NAME. Default: `stored`."),
    ] = None,
    backend: Annotated[
        str | None,
        typer.Option(metavar=_FUNCTION, help="What production calls for each rollout, or `none`."),
    ] = None,
    backend_cmd: Annotated[str | None, typer.Option(help="Or a program: 'prog {rollout}'.")] = None,
    evaluator: Annotated[
        str | None, typer.Option(metavar=_FUNCTION, help="Your own code for the protocol.")
    ] = None,
    evaluator_cmd: Annotated[
        str | None, typer.Option(help="Or a program: 'prog {rollout} {protocol}'.")
    ] = None,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file or folder of the evaluator. Repeatable."),
    ] = None,
    aggregator: Annotated[
        str | None, typer.Option(metavar=_FUNCTION, help="Your own code that makes the tables.")
    ] = None,
    aggregator_cmd: Annotated[
        str | None, typer.Option(help="Or a program: 'prog {manifest}'.")
    ] = None,
    aggregator_source: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A file or folder of the aggregator. Repeatable."),
    ] = None,
    checkpoint_rule: Annotated[
        str | None, typer.Option(help="In your own words: how you choose the evaluated checkpoint.")
    ] = None,
    replays: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="WITH WITHOUT",
            help="One reference, replayed with the hand's collisions and without.",
        ),
    ] = None,
    gate: GateOption = DEFAULT_GATE,
) -> None:
    """Run `init` or `set`, which take the same options."""
    from pytest_arthoi.migration.editing import change, create

    values = _values(context.params, gate)
    if context.info_name == "init":
        if not manifest:
            raise ArthoiError("name the manifest, as in `arthoi gate init manifest.csv`")
        project = create(gate, _DEFAULTS_OF_INIT | values)
    elif values:
        project = change(gate, values)
    else:
        raise ArthoiError("give an option to set; `arthoi gate set --help` lists them")
    print(f"Wrote {gate}: {len(project.visible)} visible rows, {len(project.private)} private.")
    print(f"Next: run {project.command('gate')}")


def _values(options: dict[str, Any], gate: Path) -> dict[str, Any]:
    """Return the given options by their keys in the gate file, with paths from its folder."""

    def path(given: str) -> str:
        return given and Path(os.path.relpath(given, gate.resolve().parent)).as_posix()

    def paths(given: list[str]) -> list[str]:
        return [path(each) for each in given if each]

    def function(given: str) -> str:
        module, _, name = given.rpartition(":")
        return f"{path(module)}:{name}" if module.endswith(".py") else given

    keys: dict[str, tuple[str, Any]] = {
        "manifest": ("manifest", path),
        "protocol": ("protocol", lambda x: x if x in PROTOCOLS else path(x)),
        "layout": ("layout", path),
        "seeds": ("seeds", str),
        "old": ("audit.old", function),
        "checkpoint_rule": ("checkpoint_rule", str),
        "source": ("evaluator.sources", paths),
        "aggregator_source": ("aggregator.sources", paths),
    }
    given = {name: value for name, value in options.items() if value not in (None, (), [])}
    values = {key: convert(given[name]) for name, (key, convert) in keys.items() if name in given}
    for code in ("backend", "evaluator", "aggregator"):
        if given.keys() & {code, f"{code}_cmd"}:
            values[f"{code}.function"] = function(given.get(code, "")) or None
            values[f"{code}.command"] = given.get(f"{code}_cmd") or None
    for kind, file in zip(("positive", "negative"), given.get("replays", ()), strict=False):
        values[f"contact_replays.{kind}"] = paths([file])
    return values


def accept(
    causes: Annotated[
        list[str] | None, typer.Argument(help="Such as pass_fail:contact, missing or invalid.")
    ] = None,
    reason: Annotated[str, typer.Option(help="Why these results are right.")] = "",
    only: Annotated[
        str, typer.Option(metavar="PATTERN", help="Only these rollouts, as in 'ours/*'.")
    ] = "*",
    gate: GateOption = DEFAULT_GATE,
) -> None:
    """Accept flipped, missing or invalid rollouts.

    Without a cause, it lists those that are not yet accepted.
    """
    from pytest_arthoi.migration import acceptances
    from pytest_arthoi.migration.project import Project

    if not causes and (reason or only != "*"):
        raise ArthoiError("name the cause to accept; `arthoi gate accept` alone lists them")
    project = Project(gate)
    if causes:
        chosen = acceptances.accept(project, causes, reason, only)
        print(f"Accepted in {gate}:{acceptances.described(chosen)}")
    else:
        waiting = [each for each in acceptances.findings_of(project) if not each.accepted]
        print(f"Waiting for acceptance:{acceptances.described(waiting) or ' none'}")
    print(f"Next: run {project.command('gate')}")


def approve(
    condition: Annotated[
        str | None, typer.Argument(metavar="[G1|G2]", help="Default: both.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="The person who approves.")] = None,
    show: Annotated[bool, typer.Option("--show", help="Only show; approve nothing.")] = False,
    withdraw: Annotated[
        str | None, typer.Option(metavar="NAME", help="Remove this person's approval.")
    ] = None,
    gate: GateOption = DEFAULT_GATE,
) -> None:
    """Show the protocol's values, then record a person's approval.

    G1 covers the verdicts and their thresholds. G2 covers the phases, the aggregation and the
    checkpoint rule.
    """
    from pytest_arthoi.migration import approvals
    from pytest_arthoi.migration.project import Project
    from pytest_arthoi.migration.review import review

    if (by is not None or show) == (withdraw is not None):
        raise ArthoiError('give --by "Your Name" to approve, --show to look, or --withdraw NAME')
    project = Project(gate)
    conditions = [condition.upper()] if condition else list(approvals.APPROVED)
    if withdraw is not None:
        approvals.withdraw(project, conditions, withdraw)
        print(f"The approval by {withdraw} is removed from {gate}.")
        return
    print(review(project, conditions), end="\n\n")
    if show or by is None:
        print("Nothing was approved.")
    else:
        approvals.approve(project, conditions, by)
        print(f"{by.strip()} has approved {' and '.join(conditions)}, in {gate}.")
        print(f"Next: run {project.command('gate')}")


def register(app: typer.Typer) -> None:
    group = typer.Typer(callback=status, invoke_without_command=True, rich_markup_mode=None)
    group.command("init", help="Write a new gate.yaml. `set` can add options later.")(write)
    group.command("set", help='Change gate.yaml. An empty value, "", removes a key.')(write)
    group.command()(accept)
    group.command()(approve)
    group.command("sign", hidden=True)(approve)
    app.add_typer(group, name="gate")
