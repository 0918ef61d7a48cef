"""The object's shape from its URDF or MJCF file, for a rollout that saved no link poses."""

import os
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.recorder import log_mujoco_warnings
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath

_CORNERS = np.mgrid[-1:1:2j, -1:1:2j, -1:1:2j].reshape(3, -1).T


class ObjectModel:
    """Draws each geom as its bounding box, posed by the rollout's joints and base."""

    def __init__(self, model: mujoco.MjModel, rollout: Rollout) -> None:
        self._model, self._rollout = model, rollout
        joints = [model.joint(name).id for name in rollout.names("joint_names")]
        self._addresses = model.jnt_qposadr[joints]
        moved = model.jnt_bodyid[joints]
        # The base is the top of the joints' tree, or the world if a joint hangs directly on it.
        top = int(model.body_rootid[moved[0]])
        self._base = 0 if top in moved else top
        ours = (model.body_rootid[model.geom_bodyid] == top) | (self._base == 0)
        self._geoms = np.flatnonzero(ours & (model.geom_type != mujoco.mjtGeom.mjGEOM_PLANE))
        boxes = model.geom_aabb[self._geoms, np.newaxis]
        self.points: Floats = boxes[..., :3] + boxes[..., 3:] * _CORNERS
        self.moving: list[bool] = (
            model.body_weldid[model.geom_bodyid[self._geoms]] != model.body_weldid[self._base]
        ).tolist()

    def poses(self, prefix: str, frames: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        """Return `link_pos` and `link_quat` of the geoms. `prefix` is empty or `ref_`."""
        rollout, data = self._rollout, mujoco.MjData(self._model)
        names = [f"{prefix}object_{name}" for name in ("joint_pos", "root_pos", "root_quat")]
        if not rollout.holds(names[0]):
            return {}
        positions = np.empty((len(frames), len(self._geoms), 3))
        quaternions = np.empty((len(frames), len(self._geoms), 4))
        turn = np.empty(9)
        for row, frame in enumerate(frames.tolist()):
            data.qpos[self._addresses] = rollout[names[0]][frame]
            mujoco.mj_kinematics(self._model, data)
            base = data.body(self._base)
            origin = rollout[names[1]][frame] if rollout.holds(names[1]) else base.xpos
            quat = (rollout[names[2]][frame] if rollout.holds(names[2]) else base.xquat).astype(
                float
            )
            mujoco.mju_quat2Mat(turn, quat / np.linalg.norm(quat))
            rotation = turn.reshape(3, 3) @ base.xmat.reshape(3, 3).T
            positions[row] = origin + (data.geom_xpos[self._geoms] - base.xpos) @ rotation.T
            turned = rotation @ data.geom_xmat[self._geoms].reshape(-1, 3, 3)
            for out, matrix in zip(quaternions[row], turned, strict=True):
                mujoco.mju_mat2Quat(out, matrix.ravel())
        return {"link_pos": positions, "link_quat": quaternions}


def object_model(path: StrPath, rollout: Rollout) -> ObjectModel | None:
    """Return None if there is nothing to draw, as when the file's meshes are absent (R12)."""
    log_mujoco_warnings()
    try:
        model = mujoco.MjModel.from_xml_path(os.fspath(path))
    except ValueError:
        return None
    wanted = set(rollout.names("joint_names")) if rollout.holds("joint_names") else set()
    fits = wanted and wanted <= {model.joint(index).name for index in range(model.njnt)}
    return ObjectModel(model, rollout) if fits and model.ngeom else None
