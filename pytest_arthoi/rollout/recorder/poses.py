"""The arrays that follow from positions alone, for a simulated frame or a reference's."""

from collections.abc import Callable, Sequence

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder.distances import Distances
from pytest_arthoi.rollout.recorder.geometry import link_points
from pytest_arthoi.rollout.recorder.joints import HumanJoints
from pytest_arthoi.rollout.recorder.names import (
    REST_OF_BODY,
    Array,
    Groups,
    Tree,
    describe_object,
    find,
    unique,
)
from pytest_arthoi.rollout.recorder.sides import Sides
from pytest_arthoi.rollout.recorder.snapshots import Snapshots, joined

CHUNK_FRAMES = 256
"""So many frames are reduced at once: enough to make NumPy's calls cheap, in little memory."""


class Poses:
    """Runs the kinematics on data of its own, so the user's simulation is only ever read."""

    def __init__(
        self,
        human: Tree,
        thing: Tree,
        parts: Groups,
        links: Groups,
        bodies: Sequence[str],
        *,
        distances: bool = True,
    ) -> None:
        model = self._model = human.model
        if (human.has_body & thing.has_body).any():
            raise RolloutError("the human and the object share bodies; name the root of each")
        self.parts = human.group("parts", parts, REST_OF_BODY)
        self.links = thing.group("links", links)
        self.sides = Sides(thing, self.parts, self.links)
        self.joints = HumanJoints(human)
        body_names = unique("bodies", bodies)
        self._bodies = np.array([find("human body", name, human.bodies) for name in body_names])
        root = next(iter(human.bodies))
        if root not in body_names:
            raise RolloutError(f"bodies: the human's root, {root!r}, is missing; add it")
        self._object_qpos = model.jnt_qposadr[list(thing.joints.values())]
        data = self.data = mujoco.MjData(model)
        """Set its `qpos` and its mocap poses, then call `take`."""
        mujoco.mj_kinematics(model, data)
        self._distances = Distances(data, model, self.parts, self.links, self.sides)
        self._with_distances = distances
        base: tuple[Array, ...] = (data.xpos[thing.root], data.xquat[thing.root])
        self._mount: tuple[Array, ...] = ()
        if thing.root_opens():  # The base is then the frame on which the root's joints sit.
            base, parent = (np.empty(3), np.empty(4)), model.body_parentid[thing.root]
            offset = model.body_pos[thing.root], model.body_quat[thing.root]
            self._mount = (*base, data.xpos[parent], data.xquat[parent], *offset)
        self._taken = Snapshots(
            qpos=data.qpos,
            xpos=data.xpos,
            xquat=data.xquat,
            base_pos=base[0],
            base_quat=base[1],
            **self._distances.live if distances else {},
        )
        fixed = {
            **describe_object(thing, self.links),
            "link_points": link_points(data, model, self.links),
            "body_names": body_names,
            "body_parents": human.parents(self._bodies.tolist()),
            "root_body": root,
            "dof_names": self.joints.names or None,
            "dof_torque_limit": self.joints.torque_limits(),
            "part_names": self.parts.names,
            "up_axis": "y" if abs(model.opt.gravity[1]) > 5 else "z",
        }
        self.fixed = {key: np.array(value) for key, value in fixed.items() if value is not None}
        """The arrays that have no axis of time."""

    def take(self) -> None:
        """Keep the poses that follow from `data` and the model as they are now."""
        mujoco.mj_kinematics(self._model, self.data)
        if self._mount:
            mujoco.mju_mulPose(*self._mount)
        if self.sides.has_flex and self._with_distances:
            self._distances.touch_flexes()
        self._taken.take()

    @property
    def waiting(self) -> int:
        """The number of rows that `drain` would return."""
        return len(self._taken)

    def along(self, motion: Array, place: Callable[[int], None] | None = None) -> dict[str, Array]:
        """Return the arrays for rows of `qpos`. `place(row)` may move bodies before each row."""
        chunks, qpos = [], self.data.qpos
        for row, position in enumerate(motion):
            qpos[:] = position
            if place:
                place(row)
            self.take()
            if self.waiting == CHUNK_FRAMES or row == len(motion) - 1:
                chunks.append(self.drain())
        return joined(chunks)

    def drain(self) -> dict[str, Array]:
        """Return a row of each array for each `take` since the last call."""
        taken = self._taken.drain()
        qpos, positions, rotations = taken["qpos"], taken["xpos"], taken["xquat"]
        rows = {
            "object_joint_pos": qpos[:, self._object_qpos],
            "object_root_pos": taken["base_pos"].copy(),
            "object_root_quat": taken["base_quat"].copy(),
            "link_pos": positions[:, self.links.bodies],
            "link_quat": rotations[:, self.links.bodies],
            "body_pos": positions[:, self._bodies],
            "body_quat": rotations[:, self._bodies],
            "dof_pos": self.joints.positions(qpos),
        }
        if self._with_distances:
            rows["contact_distance"] = self._distances.rows(taken)
        return rows
