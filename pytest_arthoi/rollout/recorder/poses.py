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
from pytest_arthoi.rollout.recorder.snapshots import Snapshots
from pytest_arthoi.rollout.task_tree import link_parents


class Poses:
    """Runs the kinematics on data of its own, so the user's simulation is only ever read.

    The names are those of `Recorder`.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        human_root: str,
        object_roots: str | Sequence[str],
        parts: Groups,
        links: Groups | None = None,
        bodies: Sequence[str] | None = None,
        *,
        distances: bool = True,
    ) -> None:
        self.model = model
        human = self.human = Tree(model, "human", human_root)
        thing = self.thing = Tree(model, "object", object_roots)
        if (human.has_body & thing.has_body).any():
            raise RolloutError("the human and the object share bodies; name the root of each")
        self.parts = human.group("parts", parts, REST_OF_BODY)
        self.links = thing.group("links", links or thing.moving_bodies())
        self.sides = Sides(thing, self.parts, self.links)
        self.joints = HumanJoints(human)
        body_names = unique("bodies", bodies or human.bodies)
        self._bodies = [find("human body", name, human.bodies) for name in body_names]
        root = next(iter(human.bodies))
        if root not in body_names:
            raise RolloutError(f"bodies: the human's root, {root!r}, is missing; add it")
        self._object_qpos = model.jnt_qposadr[list(thing.joints.values())]
        data = self.data = mujoco.MjData(model)
        """Set its `qpos` and its mocap poses, then call `update`."""
        mujoco.mj_kinematics(model, data)
        self._distances = (
            Distances(data, model, self.parts, self.links, self.sides) if distances else None
        )
        self._base = data.xpos[thing.root], data.xquat[thing.root]
        self._mount: tuple[Array, ...] = ()
        if thing.root_opens():  # The base is then the frame on which the root's joints sit.
            self._base, parent = (np.empty(3), np.empty(4)), model.body_parentid[thing.root]
            offset = model.body_pos[thing.root], model.body_quat[thing.root]
            self._mount = (*self._base, data.xpos[parent], data.xquat[parent], *offset)
        fixed = {
            **describe_object(thing, self.links),
            "link_points": link_points(data, model, self.links),
            "body_names": body_names,
            "body_parents": link_parents(self._bodies, human.parent_of, {}),
            "root_body": root,
            "dof_names": self.joints.names or None,
            "dof_torque_limit": self.joints.torque_limits(),
            "part_names": self.parts.names,
            "up_axis": "y" if abs(model.opt.gravity[1]) > 5 else "z",
        }
        self.fixed = {key: np.array(value) for key, value in fixed.items() if value is not None}
        """The arrays that have no axis of time."""

    def update(self) -> None:
        """Compute the poses that follow from `data` and the model as they are now."""
        mujoco.mj_kinematics(self.model, self.data)
        if self._mount:
            mujoco.mju_mulPose(*self._mount)
        if self.sides.has_flex and self._distances:
            self._distances.touch_flexes()

    def snapshots(self) -> Snapshots:
        """Return a new series of rows. Call its `take` after each `update`."""
        live = {name: getattr(self.data, name) for name in ("qpos", "xpos", "xquat")}
        live["base_pos"], live["base_quat"] = self._base
        return Snapshots(live | (self._distances.live if self._distances else {}), self._rows)

    def along(self, motion: Array, place: Callable[[int], None] | None = None) -> dict[str, Array]:
        """Return the arrays for rows of `qpos`. `place(row)` may move bodies before each row."""
        snapshots, qpos = self.snapshots(), self.data.qpos
        for row, position in enumerate(motion):
            qpos[:] = position
            if place:
                place(row)
            self.update()
            snapshots.take()
        return snapshots.arrays()

    def _rows(self, taken: Array) -> dict[str, Array]:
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
        if self._distances:
            rows["contact_distance"] = self._distances.rows(taken)
        return rows
