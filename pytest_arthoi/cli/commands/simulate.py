"""`arthoi simulate`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.errors import ArthoiError, RolloutError


def simulate(
    scenario: Annotated[
        str | None, typer.Argument(help="A shipped name, such as door_open, or a YAML file.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write common_rollout.npz.")
    ] = None,
    video: Annotated[bool, typer.Option("--video", help="Also write video.mp4.")] = False,
    show_list: Annotated[bool, typer.Option("--list", help="List the shipped scenarios.")] = False,
    study: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Simulate an example study, with its manifest."),
    ] = None,
    small: Annotated[
        bool, typer.Option("--small", help="With --study: one seed and one condition.")
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="With --study: workers. Default: one per core.")
    ] = None,
) -> None:
    """Simulate a scenario, or a whole example study, in MuJoCo.

    Exit status 1 means that a premise of the scenario did not hold.
    """
    for_scenario, for_study = scenario or out or video, study or small or jobs
    if show_list and not for_scenario and not for_study:
        _list()
    elif scenario and out and not for_study and not show_list:
        _one(scenario, out, video)
    elif study and not for_scenario and not show_list:
        _study(study, small, jobs or -1)
    elif scenario and not out and not for_study and not show_list:
        raise ArthoiError("add --out DIR, the folder in which to write the rollout")
    else:
        raise ArthoiError(
            "give one of: SCENARIO --out DIR [--video]; --study DIR [--small] [--jobs N]; --list"
        )


def _list() -> None:
    from pytest_arthoi.simulation.scenario import load_scenario, shipped_scenarios

    for name, path in shipped_scenarios().items():
        print(f"{name:<36} {load_scenario(path).description}")


def _one(name: str, out: Path, video: bool) -> None:
    from pytest_arthoi.simulation.scenario import find_scenario, load_scenario

    source = find_scenario(name)
    scenario = load_scenario(source)

    from pytest_arthoi.rollout.format import ROLLOUT_FILE
    from pytest_arthoi.rollout.recorder import write_rollout
    from pytest_arthoi.simulation import run
    from pytest_arthoi.simulation.video import encode_video, is_our_video
    from pytest_arthoi.storage.files import whole_file
    from pytest_arthoi.storage.publishing import Kind, check_replaceable

    rollout, movie = out / ROLLOUT_FILE, out / "video.mp4"
    check_replaceable(rollout, Kind("of a scenario", _has_our_humanoid))
    if video:
        check_replaceable(movie, Kind("of a scenario", is_our_video))
    try:
        simulation = run.simulate(scenario)
    except ArthoiError as error:
        raise ArthoiError(f"{source}: {error}") from None
    film = encode_video(simulation.trace) if video else None
    print(scenario.description)
    if simulation.arrays["termination"] != scenario.edits.termination:
        print(f"  The simulation diverged after {simulation.arrays['valid_frames']} frames.")
    for premise in simulation.premises:
        verdict = "holds" if premise.holds else "FAILS"
        print(f"  {verdict}  {premise.text} (measured {premise.measured:.4g})")
    write_rollout(rollout, simulation.arrays, [source])
    print(f"Wrote {rollout}")
    if film is not None:
        with whole_file(movie, inputs=[source]) as stream:
            stream.write(film)
        print(f"Wrote {movie}")
    elif movie.is_file() and is_our_video(movie):
        print(f"{movie} is of an earlier run; --video replaces it")
    if not all(premise.holds for premise in simulation.premises):
        raise typer.Exit(1)


def _has_our_humanoid(rollout: Path) -> bool:
    """Such a rollout can be made again."""
    from pytest_arthoi.rollout.archive import Archive
    from pytest_arthoi.simulation.humanoid import JOINTS

    with suppress(RolloutError), Archive(rollout) as old:
        return "dof_names" in old.names and {*old.load("dof_names").flat} == JOINTS.keys()
    return False


def _study(folder: Path, small: bool, jobs: int) -> None:
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.simulation.example_study import CONDITIONS, simulate_study

    seeds, conditions = (1, ["damping_x1"]) if small else (3, list(CONDITIONS))
    with progress_bar("Simulating") as advance:
        manifest = simulate_study(
            folder, seeds=seeds, conditions=conditions, jobs=jobs, on_progress=advance
        )
    print(f"Wrote {manifest} and the rollouts that it lists")


def register(app: typer.Typer) -> None:
    app.command()(simulate)
