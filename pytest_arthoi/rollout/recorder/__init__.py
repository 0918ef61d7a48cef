"""Write a rollout from any MuJoCo model, in the user's own stepping loop."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.format import SCHEMA_VERSION, TERMINATIONS
from pytest_arthoi.rollout.recorder.frames import Frames
from pytest_arthoi.rollout.recorder.names import Array, Groups, columns_of
from pytest_arthoi.rollout.recorder.poses import Poses
from pytest_arthoi.rollout.recorder.reference import match_goal, match_reference
from pytest_arthoi.rollout.recorder.resolving import Resolver
from pytest_arthoi.rollout.task_model import log_mujoco_warnings
from pytest_arthoi.storage.files import StrPath, whole_file

_BAD_NUMBERS = slice(
    mujoco.mjtWarning.mjWARN_BADQPOS.value, mujoco.mjtWarning.mjWARN_BADCTRL.value + 1
)


def write_rollout(path: StrPath, arrays: Mapping[str, Any], inputs: Sequence[StrPath] = ()) -> None:
    """Write a rollout's arrays as a compressed `.npz`, whole or not at all."""
    with whole_file(path, inputs=inputs) as stream:
        np.savez_compressed(stream, **arrays)


class Recorder:
    """Records one episode. Row 0 is the state of `data` when the recorder is made.

    >>> recorder = Recorder(model, data, fps=50, human="pelvis", object="door", parts=["hand"])
    >>> for _ in range(steps):
    ...     mujoco.mj_step(model, data)
    ...     recorder.record()
    >>> recorder.save("common_rollout.npz", reference)

    Args:
        model, data: MuJoCo's own, robosuite's `env.sim.model` and `env.sim.data`, or dm_control's
            `physics.model` and `physics.data`. They are only read.
        fps: Rows per second.
        human, object: The root body of each. The object may have several, such as the
            fixtures of a kitchen; the first is then its base.
        parts: The bodies or geoms that can touch the object. A body brings those below it.
        links: The object's pieces. The default is its root and each body that has a joint.
        bodies: The human's bodies whose poses are stored. The default is all of them.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        *,
        fps: float,
        human: str,
        object: str | Sequence[str],
        parts: Groups,
        links: Groups | None = None,
        bodies: Sequence[str] | None = None,
    ) -> None:
        model, data = native("model", model, mujoco.MjModel), native("data", data, mujoco.MjData)
        self._model, self._data, self._fps = model, data, float(fps)
        self._timestep = model.opt.timestep
        if not 0 < fps * self._timestep <= 1 + 1e-9:
            raise RolloutError(
                f"fps: found {fps}; expected more than 0 and at most the {1 / self._timestep:g} "
                "physics steps of a second"
            )
        if (len(data.qpos), len(data.xpos)) != (model.nq, model.nbody):
            raise RolloutError("data belongs to another model; pass the two of one simulation")
        log_mujoco_warnings()
        self._poses = Poses(model, human, object, parts, links, bodies)
        self._frames = Frames(data, self._poses)
        self._resolver = Resolver(model, data)
        self._led_by_mocap = self._poses.human.follows_mocap(data)
        self._clock, self._qpos = data.time, data.qpos
        self._warnings = data.warning.number[_BAD_NUMBERS].data  # a live view
        self._warnings_before = self._warnings.tolist()
        self._action: Array | None = None
        self._crashed = False
        self._steps, self._rows = 0, 1
        self._frames.take_state()

    @property
    def frames(self) -> int:
        """The number of rows so far."""
        return self._rows

    @property
    def crashed(self) -> bool:
        """Whether the simulation has diverged. Nothing is recorded from then on."""
        return self._crashed

    def record(self, action: ArrayLike | None = None) -> None:
        """Call after every `mj_step`. A row is added at the step nearest to each frame's time.

        `action` is the policy's output in [−1, 1], and holds until the next one is given.
        Without it, the human's controls are stored, scaled by their ranges.
        """
        if action is not None:
            self._action = np.array(action, float).ravel()
        if self._stepped():
            self._gather(self._resolver.after_step())

    def reference(
        self, qpos: ArrayLike, contact: Mapping[tuple[str, str], ArrayLike] | None = None
    ) -> dict[str, Array]:
        """Return the reference arrays of a motion given as the model's `qpos` at each frame.

        `contact` maps (part, link) to the frames at which they should touch, as T booleans.
        """
        motion, poses = np.array(qpos, float, order="C"), self._poses
        if motion.shape[1:] != (self._model.nq,) or len(motion) < 2:
            raise RolloutError(
                f"qpos: found shape {motion.shape}; expected (T, {self._model.nq}) with T ≥ 2"
            )
        self._frames.copy_state()  # Mocap bodies stay where they are now.
        rows = poses.along(motion)
        arrays = {f"ref_{key}": value for key, value in rows.items()}
        if "dof_pos" in rows:
            arrays["ref_dof_vel"] = poses.joints.velocities(motion, self._fps)
        if contact is not None:
            touching = arrays["ref_contact"] = np.zeros(rows["contact_distance"].shape, bool)
            for (part, link), frames in contact.items():
                if np.shape(frames) != (len(motion),):
                    raise RolloutError(
                        f"contact of {part} and {link}: found shape {np.shape(frames)}; "
                        f"expected one boolean for each of the {len(motion)} frames"
                    )
                [row] = columns_of("part", [part], poses.parts.names)
                [column] = columns_of("link", [link], poses.links.names)
                touching[:, row, column] = frames
        return arrays | {key: value for key, value in poses.fixed.items() if key.endswith("_names")}

    def arrays(
        self,
        reference: Mapping[str, Any] | None = None,
        termination: str = "completed",
        *,
        goal: Mapping[str, float] | None = None,
    ) -> dict[str, Array]:
        """Return the whole rollout.

        Args:
            reference: `ref_*` arrays, which are matched to the recording by their names.
            termination: How the episode ended. A diverged simulation is always a `crash`.
            goal: The position that each task joint must get to, for `goal_outcome_v1`.
        """
        if termination not in TERMINATIONS:
            raise RolloutError(unknown_name("termination", termination, TERMINATIONS))
        if not self._steps and not self._crashed:
            raise RolloutError("nothing was recorded; call record() after every mj_step")
        task, scheduled = self._task(reference, goal)
        if self.frames > scheduled + 1:  # one step per reference frame ends one row past it
            raise RolloutError(
                f"{self.frames} frames were recorded, but the reference has {scheduled}; "
                f"stop at `recorder.frames == {scheduled}`, and check that fps is {self._fps:g}"
            )
        frames = int(min(self.frames, scheduled))
        rows = {key: array[:frames] for key, array in self._frames.arrays().items()}
        if self._crashed and frames == 1 and reference is None:  # A rollout needs two rows.
            rows = {key: array.repeat(2, axis=0) for key, array in rows.items()}
        arrays = self._poses.fixed | rows | task
        root = arrays["body_names"].tolist().index(arrays["root_body"])
        carried = self._poses.human.on_mocap and any(
            np.ptp(rows[key][:, root], axis=0).any() for key in ("body_pos", "body_quat")
        )
        if self._led_by_mocap or carried:  # Its actuators say nothing of the effort.
            for key in ("dof_torque", "dof_torque_limit", *["action"] * (self._action is None)):
                arrays.pop(key, None)
        if self._resolver.can_sleep:  # Bodies that fall asleep repeat their last row exactly.
            arrays["skip_checks"] = np.array(["padding"])
        with np.errstate(over="ignore"):
            arrays = {k: v.astype(np.float32) if v.dtype == float else v for k, v in arrays.items()}
        return arrays | {
            "schema_version": np.array(SCHEMA_VERSION),
            "fps": np.array(self._fps),
            "termination": np.array(
                "crash" if self._crashed and frames < scheduled else termination
            ),
            "valid_frames": np.array(frames if self._steps else 0),
        }

    def save(
        self,
        path: StrPath,
        reference: Mapping[str, Any] | None = None,
        termination: str = "completed",
        *,
        goal: Mapping[str, float] | None = None,
    ) -> Path:
        """Write `arrays(reference, termination, goal=goal)` to a file, and return its path."""
        source = getattr(getattr(reference, "zip", None), "filename", None)  # from np.load
        arrays = self.arrays(reference, termination, goal=goal)
        write_rollout(path, arrays, [source] if source else [])
        return Path(path)

    def _task(
        self, reference: Mapping[str, Any] | None, goal: Mapping[str, float] | None
    ) -> tuple[dict[str, Array], float]:
        """Return the arrays of the reference and the goal, and the number of frames asked for."""
        recorded = self._poses.fixed | {"fps": np.array(self._fps)}
        aimed = {} if goal is None else match_goal(goal, recorded)
        if reference is None:
            return aimed, math.inf
        matched = match_reference(reference, recorded)
        if (
            aimed
            and (matched.get("joint_active", aimed["joint_active"]) != aimed["joint_active"]).any()
        ):
            raise RolloutError(
                "goal: its joints are not the reference's active ones; give the same"
            )
        return matched | aimed, len(next(iter(matched.values())))

    def _stepped(self) -> bool:
        """Check the step that has just run. MuJoCo raises nothing: it counts, and starts over."""
        before, self._clock = self._clock, self._data.time
        one_step = abs(self._clock - before - self._timestep) <= 1e-3 * self._timestep
        if self._warnings.tolist() != self._warnings_before and any(self._warnings):
            self._crashed = True
        elif not (one_step or self._crashed):
            self._crashed = self._clock <= self._timestep <= before and any(self._warnings)
            if not self._crashed:
                raise RolloutError(
                    f"the simulation's clock went from {before:g} s to {self._clock:g} s, not by "
                    f"one step of {self._timestep:g} s; call record() after every single mj_step, "
                    "and make a new Recorder after a reset"
                )
        return not self._crashed

    def _gather(self, solved: mujoco.MjData) -> None:
        self._steps += 1
        if self._steps == 1:  # The first step's forces are those of the starting state too.
            self._frames.forces.gather(solved)
            self._end_frame()
        self._frames.forces.gather(solved)
        if (self._steps + 0.5) * self._timestep * self._fps >= self._rows:
            self._add_row()

    def _add_row(self) -> None:
        if mujoco.mju_norm(self._qpos) < mujoco.mjMAXVAL:
            self._rows += 1
            self._frames.take_state()
            self._end_frame()
        else:
            self._crashed = True  # MuJoCo itself would notice only at the next step.

    def _end_frame(self) -> None:
        if self._resolver.can_sleep and (sleepers := self._resolver.of_sleepers()) is not None:
            self._frames.forces.gather(sleepers)
        self._frames.take_efforts(self._action)


def native(role: str, value: object, kind: type) -> Any:
    """Return MuJoCo's own model or data, which robosuite and dm_control each wrap."""
    for found in (value, getattr(value, f"_{role}", None), getattr(value, "ptr", None)):
        if isinstance(found, kind):
            return found
    raise RolloutError(
        f"{role}: found {type(value).__module__}.{type(value).__name__}; expected "
        f"mujoco.{kind.__name__}. MJX and MuJoCo Warp cannot be recorded step by step: save their "
        "qpos and use `arthoi import mujoco`, or pass their arrays to evaluate_batch"
    )
