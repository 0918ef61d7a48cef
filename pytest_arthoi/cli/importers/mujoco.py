"""`arthoi import mujoco`"""

from pathlib import Path
from typing import Annotated

import typer

from pytest_arthoi.cli.log_import import (
    Case,
    Condition,
    Logs,
    Method,
    Out,
    Reference,
    Replace,
    Seed,
    run_import,
)
from pytest_arthoi.cli.options import LayoutOption


def mujoco(
    logs: Logs,
    model: Annotated[
        Path, typer.Option(help="The scene of the logs' qpos: MJCF, or a saved .mjb.")
    ],
    human: Annotated[str, typer.Option(help="The human's root body in the model.")],
    object: Annotated[str, typer.Option(help="The object's root body, and its manifest name.")],
    out: Out,
    method: Method,
    case: Case,
    reference: Reference = None,
    fps: Annotated[float | None, typer.Option(help="For logs that have no `fps`.")] = None,
    key: Annotated[str, typer.Option(help="The key of qpos; the reference's is ref_KEY.")] = "qpos",
    part: Annotated[
        list[str] | None, typer.Option(help="A body or geom whose distance to each link to store.")
    ] = None,
    object_name: Annotated[str, typer.Option(help="Another name for it in the manifest.")] = "",
    layout: LayoutOption = None,
    condition: Condition = "",
    seed: Seed = 0,
    replace: Replace = False,
) -> None:
    """Import logs of MuJoCo's qpos. Poses come from the model. Forces are not computed.

    If your environment moves bodies at a reset, as Meta-World does, save data.xpos and data.xquat
    in the log too, or model.body_pos as model_body_pos; or give a model saved after the reset.
    """
    from pytest_arthoi.rollout.importing.folder import Destination
    from pytest_arthoi.rollout.importing.logs import Reading, combined
    from pytest_arthoi.rollout.importing.qpos import Kinematics

    both = combined(layout, reference, {} if fps is None else {"arrays": {"fps": fps}})
    poses = Kinematics(model, both, human=human, object=object, parts=part or (), key=key)
    to = Destination(out, method, case, object_name or object, condition, seed, replace)
    run_import(logs, to, Reading(lambda _: both, prepare=poses))
    if poses.unplaced:
        print(
            f"The object stands where {model} puts it. If your environment moves it, give a model "
            "saved after the reset, or save xpos and xquat, or model_body_pos, in the log"
        )
