"""The object's shape from its URDF or MJCF file, for a rollout that does not hold it."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.task_model import read_model
from pytest_arthoi.rollout.validated import Rollout
from pytest_arthoi.storage.files import StrPath

_CORNERS = np.mgrid[-1:1:2j, -1:1:2j, -1:1:2j].reshape(3, -1).T


class Undrawable(Exception):
    """Says why a model gives a rollout no shape."""


class ObjectModel:
    """Draws each geom as its bounding box, posed by the rollout's joints and base."""

    def __init__(self, path: StrPath, rollout: Rollout) -> None:
        try:
            model, absent = _compiled(os.fspath(path), Path(path).stat().st_ctime_ns)
        except (OSError, ValueError):
            raise Undrawable("its model file is absent, or is not valid URDF or MJCF") from None
        names = rollout.names("joint_names") if rollout.holds("joint_names") else []
        joints = [mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, name) for name in names]
        if not joints or -1 in joints:
            raise Undrawable("its model file does not have the joints in the rollout's joint_names")
        self._model, self._rollout, self._addresses = model, rollout, model.jnt_qposadr[joints]
        moved, bodies = model.jnt_bodyid[joints], model.geom_bodyid
        # The base is the top of the joints' tree, or the world if a joint hangs directly on it.
        tops = model.body_rootid[moved]
        self._base = 0 if tops[0] in moved else int(tops[0])
        fixed = model.body_weldid[bodies] == model.body_weldid[self._base]
        ours = np.isin(model.body_rootid[bodies], tops) | (fixed & (self._base == 0))
        is_mesh = model.geom_type == int(mujoco.mjtGeom.mjGEOM_MESH)
        lost = ours & is_mesh & np.isin(model.geom_dataid, absent)
        self.absent = len(set(model.geom_dataid[lost]))
        """How many of the object's meshes cannot be read."""
        is_floor = model.geom_type == int(mujoco.mjtGeom.mjGEOM_PLANE)
        self._geoms = np.flatnonzero(ours & ~lost & ~is_floor)
        if not len(self._geoms):
            raise Undrawable(
                "the meshes of its model are absent" if lost.any() else "its model has no shapes"
            )
        boxes = model.geom_aabb[self._geoms, np.newaxis]
        self.points: Floats = boxes[..., :3] + boxes[..., 3:] * _CORNERS
        self.moving: list[bool] = (~fixed[self._geoms]).tolist()

    def poses(self, prefix: str, frames: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
        """Return `link_pos` and `link_quat` of the geoms. `prefix` is empty or `ref_`."""
        if not len(frames) or not self._rollout.holds(f"{prefix}object_joint_pos"):
            return {}
        data, count = mujoco.MjData(self._model), len(self._geoms)
        positions, matrices = np.empty((len(frames), count, 3)), np.empty((len(frames), count, 9))
        stored = self._rollout[f"{prefix}object_joint_pos"][frames]
        for row, joints in enumerate(stored.clip(-1e9, 1e9)):  # A diverged joint stays a number.
            data.qpos[self._addresses] = joints
            mujoco.mj_kinematics(self._model, data)
            positions[row], matrices[row] = data.geom_xpos[self._geoms], data.geom_xmat[self._geoms]
        base = data.body(self._base)
        origin = self._base_array(prefix, "pos", frames, base.xpos).repeat(count, axis=0)
        quat = self._base_array(prefix, "quat", frames, base.xquat).repeat(count, axis=0)
        modelled = Rotation.from_quat(base.xquat, scalar_first=True)
        turn = (
            Rotation.from_quat(quat / np.abs(quat).max(axis=1, keepdims=True), scalar_first=True)
            * modelled.inv()
        )
        placed = origin + turn.apply(positions.reshape(-1, 3) - base.xpos)
        turned = turn * Rotation.from_matrix(matrices.reshape(-1, 3, 3))
        return {
            "link_pos": placed.reshape(-1, count, 3),
            "link_quat": turned.as_quat(canonical=True, scalar_first=True).reshape(-1, count, 4),
        }

    def _base_array(
        self, prefix: str, kind: str, frames: NDArray[np.intp], model: Floats
    ) -> Floats:
        """This side's base. Without one, the other side's first pose, or else the model's."""
        rollout, name = self._rollout, f"object_root_{kind}"
        if rollout.holds(prefix + name):
            return rollout[prefix + name][frames].astype(np.float64)
        other = name if prefix else f"ref_{name}"
        usable = rollout.holds(other) and (not prefix or rollout.finite_frames)
        return np.tile(rollout[other][0] if usable else model, (len(frames), 1)).astype(np.float64)


@lru_cache(maxsize=8)
def _compiled(path: str, changed_ns: int) -> tuple[mujoco.MjModel, list[int]]:
    """Return the model, and the ids of the meshes that a placeholder stands for."""
    try:
        return _with_placeholders(path, every_mesh=False)
    except ValueError:  # A mesh is there, in a format that MuJoCo does not read.
        return _with_placeholders(path, every_mesh=True)


def _with_placeholders(path: str, *, every_mesh: bool) -> tuple[mujoco.MjModel, list[int]]:
    spec = read_model(path)
    if isinstance(spec, mujoco.MjModel):
        return spec, []
    spec.compiler.fusestatic, spec.compiler.balanceinertia = False, True
    spec.compiler.boundmass = spec.compiler.boundinertia = 1e-3
    for texture in spec.textures:
        texture.file, texture.cubefiles, texture.content_type = "", [""] * 6, ""
        texture.builtin, texture.width, texture.height = mujoco.mjtBuiltin.mjBUILTIN_FLAT, 1, 1
    folder, absent = Path(path).parent / spec.meshdir, []
    for mesh in spec.meshes:
        file = Path(mesh.file)
        if mesh.file and (
            every_mesh or not (folder / (file.name if spec.strippath else file)).is_file()
        ):
            absent.append(mesh.name or file.stem)
            mesh.name, mesh.file, mesh.content_type = absent[-1], "", ""
            mesh.scale, mesh.uservert = [1, 1, 1], (0.01 * _CORNERS).ravel().tolist()
    model = spec.compile()
    return model, [mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_MESH, name) for name in absent]
