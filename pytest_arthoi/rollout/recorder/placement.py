"""Where a log says that bodies stood. `qpos` does not say it for those that the model places."""

from collections.abc import Mapping

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder.names import FREE, Array
from pytest_arthoi.rollout.recorder.poses import Poses

SAVED = {
    "model_body_pos": ("nbody", 3),
    "model_body_quat": ("nbody", 4),
    "mocap_pos": ("nmocap", 3),
    "mocap_quat": ("nmocap", 4),
    "xpos": ("nbody", 3),
    "xquat": ("nbody", 4),
}
"""The keys that are read, with the shape of one row of each."""
_SAME = 1e-5


class Placement:
    """Moves the bodies of a model, row by row, as an environment did with `model.body_pos`."""

    def __init__(self, poses: Poses) -> None:
        model, data = self._model, self._data = poses.model, poses.data
        concerned = poses.human.has_body | poses.thing.has_body
        for body in range(model.nbody - 1, 0, -1):
            concerned[model.body_parentid[body]] |= concerned[body]
        carried = np.zeros(model.nbody, bool)  # by a joint above it
        for body, parent in enumerate(model.body_parentid):
            carried[body] = carried[parent] or model.body_jntnum[parent]
        concerned[[0, *model.jnt_bodyid[model.jnt_type == FREE]]] = False
        self._bodies = np.flatnonzero(concerned & ~carried)
        self._mocaps = [mocap for mocap in model.body_mocapid[self._bodies] if mocap >= 0]
        self.matters = bool(poses.thing.has_body[self._bodies].any() or self._mocaps)
        """Whether the object, or a mocap body under the human, stands where the model says."""
        self._live = {
            "model_body_pos": model.body_pos,
            "model_body_quat": model.body_quat,
            "mocap_pos": data.mocap_pos,
            "mocap_quat": data.mocap_quat,
        }
        self._as_compiled = {key: live.copy() for key, live in self._live.items()}
        self._rows: dict[str, Array] = {}
        self._first: dict[str, Array] = {}
        self._stood = self._slack = self._motion = np.empty(0)
        self._shifted: set[int] = set()
        self.changes = False
        """Whether a body was placed differently in a later row."""

    def follow(self, saved: Mapping[str, Array], qpos: Array, usable: Array) -> None:
        """Prepare `place` for the `usable` rows of a log, given its arrays of `SAVED`."""
        self._restore(self._as_compiled)
        self._rows, self._first, self._shifted, self.changes = {}, {}, set(), False
        for key, array in saved.items():
            row = (getattr(self._model, SAVED[key][0]), SAVED[key][1])
            shape = (*qpos.shape[:-1], *row)
            if array.shape[-2:] != row or not _broadcasts(array.shape, shape):
                raise RolloutError(
                    f"{key} has shape {array.shape}, expected {row} or {shape} for this model; "
                    f"save it whole, or write `ignore: [{key}]` in a layout"
                )
            rows = np.broadcast_to(array, shape).reshape(len(usable), *row)[usable]
            # Before the first mj_forward, all poses are zero: such a row takes the next one's.
            empty = ~rows.any(axis=(1, 2)) & key.startswith("x")
            if len(good := np.flatnonzero(np.isfinite(rows).all(axis=(1, 2)) & ~empty)):
                self._rows[key] = rows[good.take(good.searchsorted(range(len(rows))), mode="clip")]
        # After mj_step, xpos is one physics step behind qpos, which shows where a joint moves.
        model, self._motion = self._model, qpos.reshape(len(usable), -1)[usable]
        joints = self._motion[:, model.jnt_qposadr]
        steps = abs(np.diff(joints, axis=0, prepend=joints[:1], append=joints[-1:]))
        steps[0], steps[-1] = steps[1], steps[-2]
        own = model.jnt_bodyid[:, None] == self._bodies
        self._slack = _SAME + 2 * np.minimum(steps[:-1], steps[1:]) @ own

    def stay(self) -> None:
        """Leave the bodies where they stood in the first row of the log that was followed last."""
        self._restore(self._first)

    def place(self, row: int) -> None:
        """Place the bodies for a row. The data has its `qpos` already."""
        for key in self._rows.keys() & self._live.keys():
            self._live[key][:] = self._rows[key][row]
        if "xpos" in self._rows and self._follow_poses(row, jointed=False):
            # A reset may set qpos and leave xpos as it was, so the next row decides.
            following = min(row + 1, len(self._motion) - 1)
            self._data.qpos = self._motion[following]
            self._follow_poses(following, jointed=True)
            self._data.qpos = self._motion[row]
            self._follow_poses(row, jointed=False)
        model, data, bodies = self._model, self._data, self._bodies
        poses = model.body_pos[bodies], model.body_quat[bodies]
        stand = np.concatenate(
            [*poses, data.mocap_pos[self._mocaps], data.mocap_quat[self._mocaps]], None
        )
        if not self._first:
            self._first, self._stood = {k: live.copy() for k, live in self._live.items()}, stand
        self.changes |= bool(abs(stand - self._stood).max(initial=0) > 0.005)

    def _refuse_a_turn(self, body: int) -> None:
        """A body that is still off when one above it has been moved shows a turn."""
        self._shifted.add(body)
        while body := self._model.body_parentid[body]:
            if body in self._shifted:
                raise RolloutError(
                    f"xpos shows that {self._model.body(body).name!r} is turned from where the "
                    "model puts it; save data.xquat as xquat too"
                )

    def _restore(self, values: Mapping[str, Array]) -> None:
        for key, value in values.items():
            self._live[key][:] = value

    def _follow_poses(self, row: int, *, jointed: bool) -> bool:
        """Move each body that is not at its saved pose, parents first; `jointed` ones if asked.

        Return whether any is still off.
        """
        model, data, bodies = self._model, self._data, self._bodies
        positions = self._rows["xpos"][row]
        rotations = self._rows["xquat"][row] if "xquat" in self._rows else data.xquat
        for _ in range(len(bodies) + 1):
            mujoco.mj_kinematics(model, data)
            off = abs(data.xpos - positions).max(axis=1)
            turned = np.minimum(abs(data.xquat - rotations), abs(data.xquat + rotations)).max(
                axis=1
            )
            wrong = np.maximum(off, turned)[bodies] > self._slack[row]
            if not len(movable := bodies[wrong & (jointed | (model.body_jntnum[bodies] == 0))]):
                return bool(wrong.any())
            body = movable[0]
            saved = positions[body], rotations[body]
            if "xquat" not in self._rows:
                self._refuse_a_turn(body)
            if (mocap := model.body_mocapid[body]) >= 0:
                data.mocap_pos[mocap], data.mocap_quat[mocap] = saved
                continue
            parent = data.xpos[model.body_parentid[body]], data.xquat[model.body_parentid[body]]
            offset = model.body_pos[body], model.body_quat[body]
            undo_joints = _product(_inverse((data.xpos[body], data.xquat[body])), parent, offset)
            offset[0][:], offset[1][:] = _product(_inverse(parent), saved, undo_joints)
        return False


_Pose = tuple[Array, Array]


def _product(first: _Pose, *others: _Pose) -> _Pose:
    for other in others:
        result = np.empty(3), np.empty(4)
        mujoco.mju_mulPose(*result, *first, *other)
        first = result
    return first


def _inverse(pose: _Pose) -> _Pose:
    result = np.empty(3), np.empty(4)
    mujoco.mju_negPose(*result, *pose)
    return result


def _broadcasts(shape: tuple[int, ...], to: tuple[int, ...]) -> bool:
    pairs = zip(reversed(shape), reversed(to), strict=False)
    return len(shape) <= len(to) and all(size in (1, wanted) for size, wanted in pairs)
