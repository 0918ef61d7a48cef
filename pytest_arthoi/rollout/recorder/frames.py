"""The simulated side of one episode: a row of each array for each frame."""

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder.forces import Forces
from pytest_arthoi.rollout.recorder.names import Array, Tree
from pytest_arthoi.rollout.recorder.poses import CHUNK_FRAMES, Poses
from pytest_arthoi.rollout.recorder.snapshots import Snapshots, joined


class Frames:
    """A frame has a state, and efforts. Those of frame 0 come from the first step."""

    def __init__(self, data: mujoco.MjData, human: Tree, thing: Tree, poses: Poses) -> None:
        self._model, self._poses = human.model, poses
        self.forces = Forces(data, human, thing, poses.links, poses.sides)
        names = ["qpos", *["mocap_pos", "mocap_quat"] * bool(human.model.nmocap)]
        self._copied = [(getattr(poses.data, name), getattr(data, name)) for name in names]
        self._velocities = Snapshots(qvel=data.qvel)
        self._efforts = Snapshots(
            motor=data.qfrc_actuator, by_user=data.qfrc_applied, ctrl=data.ctrl
        )
        self._actions: list[Array | None] = []
        self._pose_chunks: list[dict[str, Array]] = []
        self._chunks: list[dict[str, Array]] = []

    def take_state(self) -> None:
        """Begin a frame with the positions and velocities of this instant."""
        for own, live in self._copied:
            own[:] = live
        self._poses.take()
        self._velocities.take()

    def take_efforts(self, action: Array | None) -> None:
        """End the frame, with the forces that were gathered since the last one."""
        if self._actions and getattr(action, "size", 0) != getattr(self._actions[0], "size", 0):
            raise RolloutError("action: its length changed; give it from the first step on")
        self._actions.append(action)
        self._efforts.take()
        self.forces.end_frame()
        if not len(self._actions) % CHUNK_FRAMES:
            self._reduce()

    def poses_of(self, motion: Array) -> dict[str, Array]:
        """Return the poses for rows of `qpos`, with the mocap bodies where they are now."""
        self._set_poses_aside()
        for own, live in self._copied:
            own[:] = live
        return self._poses.along(motion)

    def arrays(self) -> dict[str, Array]:
        """Return the arrays of all frames so far."""
        if not self._actions:  # It diverged in the first step, so frame 0 has no efforts.
            self.forces.gather(mujoco.MjData(self._model))
            self.take_efforts(None)
        self._reduce()
        arrays = joined(self._pose_chunks) | joined(self._chunks)
        if self._actions[0] is not None:
            arrays["action"] = np.array(self._actions)
        return arrays

    def _set_poses_aside(self) -> None:
        if self._poses.waiting:
            self._pose_chunks.append(self._poses.drain())

    def _reduce(self) -> None:
        self._set_poses_aside()
        if not len(self._efforts):
            return
        efforts, joints = self._efforts.drain(), self._poses.joints
        rows = self.forces.drain()
        rows["dof_vel"] = self._velocities.drain()["qvel"][:, joints.dofs]
        rows["dof_torque"] = (efforts["motor"] + efforts["by_user"])[:, joints.dofs]
        rows["action"] = joints.actions(efforts["ctrl"])
        self._chunks.append(rows)
