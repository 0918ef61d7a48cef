"""`arthoi import pair | batched | hdmi | mujoco`"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pytest_arthoi.cli.reading_options import LayoutOption, UrdfOption
from pytest_arthoi.errors import ArthoiError

if TYPE_CHECKING:
    from pytest_arthoi.rollout.layout import Layout

_Logs = Annotated[list[Path], typer.Argument(metavar="LOG...", help=".npz files.")]
_Out = Annotated[Path, typer.Option(help="The folder for the rollouts and manifest.csv.")]
_Method = Annotated[str, typer.Option(help="The controller's name in the manifest.")]
_Case = Annotated[str, typer.Option(help="The reference's name in the manifest.")]
_Object = Annotated[str, typer.Option(help="The object's name in the manifest.")]
_Condition = Annotated[str, typer.Option(help="A test condition, such as damping_x4.")]
_Seed = Annotated[int, typer.Option(min=0, help="The first rollout's seed. The rest count on.")]
_Replace = Annotated[
    bool,
    typer.Option("--replace", help="Drop earlier rollouts of this method, case and condition."),
]
_Reference = Annotated[Path | None, typer.Option(help="The .npz file that holds the reference.")]


def register(app: typer.Typer) -> None:
    for command in (pair, batched, hdmi, mujoco):
        app.command()(command)


def pair(
    logs: _Logs,
    out: _Out,
    method: _Method,
    case: _Case,
    object: _Object,
    reference: _Reference = None,
    layout: LayoutOption = None,
    urdf: UrdfOption = None,
    condition: _Condition = "",
    seed: _Seed = 0,
    replace: _Replace = False,
) -> None:
    """Join rollouts with their reference, which is in another file. Columns are matched by name."""
    options = dict(locals())
    from pytest_arthoi.rollout.importing.logs import combined

    _run(options, lambda _: combined(layout, reference), urdf=urdf)


def batched(
    logs: _Logs,
    layout: Annotated[Path, typer.Option(help="A layout that has `environments` or `done`.")],
    out: _Out,
    method: _Method,
    case: _Case,
    object: _Object,
    reference: _Reference = None,
    urdf: UrdfOption = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="Take only the first N of each environment.")
    ] = None,
    max_gib: Annotated[int, typer.Option(min=1, help="The limit on a log's decoded size.")] = 2,
    condition: _Condition = "",
    seed: _Seed = 0,
    replace: _Replace = False,
) -> None:
    """Split a batched, auto-resetting log, such as Isaac Lab's, into one rollout an episode."""
    options = dict(locals())
    from pytest_arthoi.rollout.importing.logs import combined

    both = combined(layout, reference)
    _run(options, lambda _: both, urdf=urdf, episodes=episodes, limit_bytes=max_gib << 30)


def hdmi(
    motion: Annotated[Path, typer.Argument(help="The folder of motion.npz and meta.json.")],
    urdf: Annotated[Path, typer.Option(help="The object's MJCF or URDF file.")],
    out: Annotated[Path, typer.Option(help="The folder for the rollouts and manifest.csv.")],
    logs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[ROLLOUT]...",
            help="Files with the keys of motion.npz. With none, OUT/CASE.npz gets the reference.",
        ),
    ] = None,
    part: Annotated[
        list[str] | None, typer.Option(help="The part behind each column of object_contact.")
    ] = None,
    method: _Method = "",
    case: Annotated[str, typer.Option(help="Default: the name of MOTION.")] = "",
    object: Annotated[str, typer.Option(help="Default: the name of the --urdf file.")] = "",
    layout: LayoutOption = None,
    condition: _Condition = "",
    seed: _Seed = 0,
    replace: _Replace = False,
) -> None:
    """Import a reference as HDMI ships it, alone or with rollouts that are saved like it."""
    folder = motion.resolve().parent if motion.is_file() else motion.resolve()
    case, object = case or folder.name, object or urdf.stem
    options = dict(locals())
    from pytest_arthoi.rollout.importing.hdmi import hdmi_layout
    from pytest_arthoi.rollout.importing.logs import combined, import_reference

    def layout_of(log: Any) -> "Layout":
        return combined(layout, None, hdmi_layout(folder, urdf, part or (), log))

    if logs:
        _run(options, layout_of, urdf=urdf)
    else:
        import_reference(layout_of(None), urdf, out / f"{case}.npz", replace=replace)
        print(f"Imported the reference, for use as --reference: {out / case}.npz")


def mujoco(
    logs: _Logs,
    model: Annotated[
        Path, typer.Option(help="The scene of the logs' qpos: MJCF, or a saved .mjb.")
    ],
    human: Annotated[str, typer.Option(help="The human's root body in the model.")],
    object: Annotated[str, typer.Option(help="The object's root body, and its manifest name.")],
    out: _Out,
    method: _Method,
    case: _Case,
    reference: _Reference = None,
    fps: Annotated[float | None, typer.Option(help="For logs that have no `fps`.")] = None,
    key: Annotated[str, typer.Option(help="The key of qpos; the reference's is ref_KEY.")] = "qpos",
    part: Annotated[
        list[str] | None, typer.Option(help="A body or geom whose distance to each link to store.")
    ] = None,
    object_name: Annotated[str, typer.Option(help="Another name for it in the manifest.")] = "",
    layout: LayoutOption = None,
    condition: _Condition = "",
    seed: _Seed = 0,
    replace: _Replace = False,
) -> None:
    """Import logs of MuJoCo's qpos. Poses come from the model; forces are never invented.

    If your environment moves bodies at a reset, as Meta-World does, save data.xpos and data.xquat
    in the log too, or model.body_pos as model_body_pos; or give a model saved after the reset.
    """
    options = dict(locals()) | {"object": object_name or object}
    from pytest_arthoi.rollout.importing.logs import combined
    from pytest_arthoi.rollout.importing.qpos import Kinematics

    both = combined(layout, reference, {} if fps is None else {"arrays": {"fps": fps}})
    poses = Kinematics(model, both, human=human, object=object, parts=part or (), key=key)
    _run(options, lambda _: both, prepare=poses)
    if poses.unplaced:
        print(
            f"The object stands where {model} puts it. If your environment moves it, give a model "
            "saved after the reset, or save xpos and xquat, or model_body_pos, in the log"
        )


def _run(options: dict[str, Any], layout_of: Callable[[Any], "Layout"], **how: Any) -> None:
    from pytest_arthoi.cli.progress_bar import progress_bar
    from pytest_arthoi.rollout.importing.folder import Destination
    from pytest_arthoi.rollout.importing.logs import import_logs

    if not options["method"]:
        raise ArthoiError("--method is missing; give the controller's name for the manifest")
    to = Destination(**{name: options[name] for name in Destination.__dataclass_fields__})
    with progress_bar("importing") as progress:
        done = import_logs(options["logs"], to, layout_of, progress=progress, **how)
    count = len(done.files)
    print(f"Imported {done.files[0]}" if count == 1 else f"Imported {count} rollouts")
    if done.late_episodes:
        print(
            f"Episodes left out, whatever their result: {done.late_episodes}. They begin too late "
            "for the log to hold the reference's last frame"
        )
    print(f"Manifest: {done.manifest}")
