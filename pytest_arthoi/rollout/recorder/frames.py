"""The simulated side of one episode: a row of each array for each frame."""

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.recorder.forces import Forces
from pytest_arthoi.rollout.recorder.names import Array
from pytest_arthoi.rollout.recorder.poses import Poses
from pytest_arthoi.rollout.recorder.snapshots import Snapshots


class Frames:
    """A frame has a state, and efforts. Those of frame 0 come from the first step."""

    def __init__(self, data: mujoco.MjData, poses: Poses) -> None:
        self._poses, dofs = poses, poses.joints.dofs
        self.forces = Forces(data, poses)
        names = ["qpos", *["mocap_pos", "mocap_quat"] * bool(poses.model.nmocap)]
        self._copied = [(getattr(poses.data, name), getattr(data, name)) for name in names]
        self._positions = poses.snapshots()
        self._velocities = Snapshots(
            {"qvel": data.qvel}, lambda taken: {"dof_vel": taken["qvel"][:, dofs]}
        )
        self._efforts = Snapshots(
            {"motor": data.qfrc_actuator, "by_user": data.qfrc_applied, "ctrl": data.ctrl},
            lambda taken: {
                "dof_torque": (taken["motor"] + taken["by_user"])[:, dofs],
                "action": poses.joints.actions(taken["ctrl"]),
            },
        )
        self._actions: list[Array | None] = []

    def copy_state(self) -> None:
        """Give the poses' own data the positions of this instant."""
        for own, live in self._copied:
            own[:] = live

    def take_state(self) -> None:
        """Begin a frame with the positions and velocities of this instant."""
        self.copy_state()
        self._poses.update()
        self._positions.take()
        self._velocities.take()

    def take_efforts(self, action: Array | None) -> None:
        """End the frame, with the forces that were gathered since the last one."""
        if self._actions and getattr(action, "size", 0) != getattr(self._actions[0], "size", 0):
            raise RolloutError("action: its length changed; give it from the first step on")
        self._actions.append(action)
        self._efforts.take()
        self.forces.end_frame()

    def arrays(self) -> dict[str, Array]:
        """Return the arrays of all frames so far."""
        if not self._actions:  # It diverged in the first step, so frame 0 has no efforts.
            self.forces.gather(mujoco.MjData(self._poses.model))
            self.take_efforts(None)
        arrays = self._positions.arrays() | self.forces.arrays()
        arrays |= self._velocities.arrays() | self._efforts.arrays()
        if self._actions[0] is not None:
            arrays["action"] = np.array(self._actions)
        return arrays
