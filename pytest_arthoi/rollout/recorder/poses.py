"""The arrays that follow from positions alone, for a simulated frame or a reference's."""

from collections.abc import Sequence

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder.geometry import Distances, link_points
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


class Poses:
    """Runs the kinematics on data of its own, so the user's simulation is only ever read."""

    def __init__(
        self, human: Tree, thing: Tree, parts: Groups, links: Groups, bodies: Sequence[str]
    ) -> None:
        model = self._model = human.model
        if (human.has_body & thing.has_body).any():
            raise RolloutError("the human and the object share bodies; name the root of each")
        self.parts = human.group("parts", parts, REST_OF_BODY)
        self.links = thing.group("links", links)
        self.joints = HumanJoints(human)
        body_names = unique("bodies", bodies)
        self._bodies = np.array([find("human body", name, human.bodies) for name in body_names])
        root = next(iter(human.bodies))
        if root not in body_names:
            raise RolloutError(f"bodies: the human's root, {root!r}, is missing; add it")
        self._base = thing.root
        self._object_qpos = model.jnt_qposadr[list(thing.joints.values())]
        self._distances = Distances(model, self.parts, self.links)
        self._data = mujoco.MjData(model)
        mujoco.mj_kinematics(model, self._data)
        fixed = {
            **describe_object(thing, self.links),
            "link_points": link_points(self._data, model, self.links),
            "body_names": body_names,
            "body_parents": human.parents(self._bodies.tolist()),
            "root_body": root,
            "dof_names": self.joints.names or None,
            "dof_torque_limit": self.joints.torque_limits(),
            "part_names": self.parts.names,
        }
        self.fixed = {key: np.array(value) for key, value in fixed.items() if value is not None}
        """The arrays that have no axis of time."""

    def row(self, qpos: Array, mocap: mujoco.MjData) -> dict[str, Array]:
        """Return one row of each array, with mocap bodies placed as they are in `mocap`."""
        data = self._data
        data.qpos, data.mocap_pos, data.mocap_quat = qpos, mocap.mocap_pos, mocap.mocap_quat
        mujoco.mj_kinematics(self._model, data)
        positions, rotations = data.xpos.copy(), data.xquat.copy()
        return {
            "object_joint_pos": qpos[self._object_qpos],
            "object_root_pos": positions[self._base],
            "object_root_quat": rotations[self._base],
            "link_pos": positions[self.links.bodies],
            "link_quat": rotations[self.links.bodies],
            "body_pos": positions[self._bodies],
            "body_quat": rotations[self._bodies],
            "dof_pos": self.joints.positions(qpos),
            "contact_distance": self._distances.row(data),
        }
