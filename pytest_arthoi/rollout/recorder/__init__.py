"""Write a rollout from any MuJoCo model, in the user's own stepping loop (R11)."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from pytest_arthoi.errors import RolloutError, unknown_name
from pytest_arthoi.rollout.format import SCHEMA_VERSION, TERMINATIONS
from pytest_arthoi.rollout.recorder.forces import Forces
from pytest_arthoi.rollout.recorder.names import Array, Groups, Tree, find
from pytest_arthoi.rollout.recorder.poses import Poses
from pytest_arthoi.rollout.recorder.reference import match_reference
from pytest_arthoi.rollout.task_model import log_mujoco_warnings
from pytest_arthoi.storage.files import StrPath, whole_file

_BAD_NUMBERS = slice(
    mujoco.mjtWarning.mjWARN_BADQPOS.value, mujoco.mjtWarning.mjWARN_BADCTRL.value + 1
)


def write_rollout(path: StrPath, arrays: Mapping[str, Any], inputs: Sequence[StrPath] = ()) -> None:
    """Write a rollout's arrays as a compressed `.npz`, whole or not at all (R13)."""
    with whole_file(path, inputs=inputs) as stream:
        np.savez_compressed(stream, **arrays)


class Recorder:
    """Records one episode. Row 0 is the state of `data` when the recorder is made.

    >>> recorder = Recorder(model, data, fps=50, human="pelvis", object="door", parts=["hand"])
    >>> for _ in range(steps):
    ...     mujoco.mj_step(model, data)
    ...     recorder.record()
    >>> recorder.save("common_rollout.npz", reference)

    `human` and `object` name root bodies. `parts` and `links` name bodies or geoms; a body brings
    those below it. `links` defaults to the object's root and each body of it that has a joint,
    and `bodies`, whose poses are stored, to all of the human's.
    """

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        *,
        fps: float,
        human: str,
        object: str,
        parts: Groups,
        links: Groups | None = None,
        bodies: Sequence[str] | None = None,
    ) -> None:
        self._model, self._data, self._fps = model, data, float(fps)
        self._timestep = model.opt.timestep
        if not 0 < fps * self._timestep <= 1 + 1e-9:
            raise RolloutError(
                f"fps: found {fps}; expected more than 0 and at most the {1 / self._timestep:g} "
                "physics steps of a second"
            )
        log_mujoco_warnings()
        person, thing = Tree(model, "human", human), Tree(model, "object", object)
        self._poses = Poses(
            person, thing, parts, links or thing.moving_bodies(), bodies or list(person.bodies)
        )
        self._forces = Forces(person, thing, self._poses.parts, self._poses.links)
        self._start = self._clock = data.time
        self._warnings = data.warning.number[_BAD_NUMBERS]  # a live view
        self._warnings_before = self._warnings.tolist()
        self._action: Array | None = None
        self._crashed = False
        self._steps = 0
        self._rows = [self._state()]

    @property
    def frames(self) -> int:
        """The number of rows so far."""
        return len(self._rows)

    @property
    def crashed(self) -> bool:
        """Whether the simulation has diverged. Nothing is recorded from then on."""
        return self._crashed

    def record(self, action: ArrayLike | None = None) -> None:
        """Call after every `mj_step`. A row is added at the step nearest to each frame's time.

        `action` is the policy's output in [−1, 1], and holds until the next one is given.
        Without it, the human's controls are stored, scaled by their ranges.
        """
        if self._crashed or self._diverged():
            self._crashed = True
            return
        if action is not None:
            self._action = np.array(action, float).ravel()
        self._forces.gather(self._data)
        self._steps += 1
        if self._steps == 1:  # the first step's forces are those of the starting state
            self._rows[0] |= self._efforts()
        if (self._clock - self._start + self._timestep / 2) * self._fps >= len(self._rows):
            if not abs(self._data.qpos).max(initial=0) < mujoco.mjMAXVAL:
                self._crashed = True  # MuJoCo itself would notice only at the next step
                return
            self._rows.append(self._state() | self._efforts())
            self._forces.clear()

    def reference(
        self, qpos: ArrayLike, contact: Mapping[tuple[str, str], ArrayLike] | None = None
    ) -> dict[str, Array]:
        """Return the reference arrays of a motion given as the model's `qpos` at each frame.

        `contact` maps (part, link) to the frames at which they should touch, as T booleans.
        """
        motion, fixed = np.array(qpos, float, order="C"), self._poses.fixed
        if motion.shape[1:] != (self._model.nq,) or len(motion) < 2:
            raise RolloutError(
                f"qpos: found shape {motion.shape}; expected (T, {self._model.nq}) with T ≥ 2"
            )
        rows = _stack([self._poses.row(frame, self._data) for frame in motion])
        arrays = {f"ref_{key}": value for key, value in rows.items()}
        if "dof_pos" in rows:
            arrays["ref_dof_vel"] = self._poses.joints.velocities(motion, self._fps)
        if contact is not None:
            touching = arrays["ref_contact"] = np.zeros(rows["contact_distance"].shape, bool)
            parts, links = (
                {name: column for column, name in enumerate(grouping.names)}
                for grouping in (self._poses.parts, self._poses.links)
            )
            for (part, link), frames in contact.items():
                if np.shape(frames) != (len(motion),):
                    raise RolloutError(
                        f"contact of {part} and {link}: found shape {np.shape(frames)}; "
                        f"expected one boolean for each of the {len(motion)} frames"
                    )
                touching[:, find("part", part, parts), find("link", link, links)] = frames
        return arrays | {key: value for key, value in fixed.items() if key.endswith("_names")}

    def arrays(
        self, reference: Mapping[str, Any], termination: str = "completed"
    ) -> dict[str, Array]:
        """Return the whole rollout, with the `ref_*` arrays of `reference` matched by name."""
        if termination not in TERMINATIONS:
            raise RolloutError(unknown_name("termination", termination, TERMINATIONS))
        if not self._steps and not self._crashed:
            raise RolloutError("nothing was recorded; call record() after every mj_step")
        arrays = self._poses.fixed | {"fps": np.array(self._fps)}
        matched = match_reference(reference, arrays)
        scheduled = len(next(iter(matched.values())))
        if self.frames > scheduled + 1:  # one step per reference frame ends one row past it
            raise RolloutError(
                f"{self.frames} frames were recorded, but the reference has {scheduled}; "
                f"stop at `recorder.frames == {scheduled}`, and check that fps is {self._fps:g}"
            )
        rows = self._rows[:scheduled]
        if not self._steps:  # it diverged at once: no row is whole
            self._forces.gather(mujoco.MjData(self._model))
            rows = [rows[0] | self._efforts()]
        if self._crashed and len(rows) < scheduled:
            termination = "crash"
        arrays |= {
            "schema_version": np.array(SCHEMA_VERSION),
            "termination": np.array(termination),
            "valid_frames": np.array(len(rows) if self._steps else 0),
            "up_axis": np.array("y" if abs(self._model.opt.gravity[1]) > 5 else "z"),
        }
        with np.errstate(over="ignore"):
            return arrays | {
                key: value.astype(np.float32) if value.dtype == float else value
                for key, value in (self._poses.fixed | _stack(rows) | matched).items()
            }

    def save(
        self, path: StrPath, reference: Mapping[str, Any], termination: str = "completed"
    ) -> Path:
        """Write `arrays(reference, termination)` to a file, and return its path."""
        source = getattr(getattr(reference, "zip", None), "filename", None)  # from np.load
        write_rollout(path, self.arrays(reference, termination), [source] if source else [])
        return Path(path)

    def _diverged(self) -> bool:
        """Check the step that has just run. MuJoCo raises nothing: it counts, and starts over."""
        before, self._clock = self._clock, self._data.time
        warnings = self._warnings.tolist()
        restarted = self._clock <= self._timestep <= before
        if any(warnings) and (warnings != self._warnings_before or restarted):
            return True
        if not math.isclose(self._clock - before, self._timestep, rel_tol=1e-3):
            raise RolloutError(
                f"the simulation's clock went from {before:g} s to {self._clock:g} s, not by one "
                f"step of {self._timestep:g} s; call record() after every single mj_step, and "
                "make a new Recorder after a reset"
            )
        return False

    def _state(self) -> dict[str, Array]:
        data = self._data
        return self._poses.row(data.qpos, data) | {"dof_vel": data.qvel[self._poses.joints.dofs]}

    def _efforts(self) -> dict[str, Array]:
        data, joints = self._data, self._poses.joints
        row = self._forces.row()
        row["dof_torque"] = (data.qfrc_actuator + data.qfrc_applied)[joints.dofs]
        action = joints.action(data.ctrl) if self._action is None else self._action
        shapes = [getattr(each, "shape", None) for each in (action, self._rows[0].get("action"))]
        if self._steps > 1 and shapes[0] != shapes[1]:
            raise RolloutError("action: its length changed; give it from the first step on")
        return row if action is None else row | {"action": action}


def _stack(rows: list[dict[str, Array]]) -> dict[str, Array]:
    """Turn rows into arrays, leaving out those that have no columns in this model."""
    return {key: np.array([row[key] for row in rows]) for key in rows[0] if rows[0][key].size}
