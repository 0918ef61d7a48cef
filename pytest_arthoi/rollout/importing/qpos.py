"""A MuJoCo log of `qpos`: poses by forward kinematics. Forces are never made up from them."""

import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.axes import ENDINGS, NAMED_BY, Arrays, named_axes
from pytest_arthoi.rollout.format import ARRAYS, MAX_DECODED_BYTES
from pytest_arthoi.rollout.layout import Layout
from pytest_arthoi.rollout.layout.episodes import leading
from pytest_arthoi.rollout.layout.files import File, Files
from pytest_arthoi.rollout.recorder.placement import SAVED, Placement
from pytest_arthoi.rollout.recorder.poses import Poses
from pytest_arthoi.rollout.recorder.resolving import keep_awake
from pytest_arthoi.rollout.sources import naming
from pytest_arthoi.rollout.task_model import compiled_model, is_saved_model
from pytest_arthoi.rollout.task_tree import link_parents
from pytest_arthoi.rollout.values import normalise
from pytest_arthoi.storage.files import StrPath

_OF_PARTS = ("part_names", "contact_distance")
_OF_LINKS = ("link_names", "link_parents", "link_pos", "link_quat", "link_points")


class Kinematics:
    """Adds to a log's files the arrays that follow from `qpos`, for its layout to map.

    With `parts`, these include the surface distances between those parts and the object's links,
    for which the model's meshes must be there.
    """

    def __init__(
        self,
        model: StrPath,
        layout: Layout,
        *,
        human: str,
        object: str,
        parts: Sequence[str] = (),
        key: str = "qpos",
    ) -> None:
        self._layout, self._key, self._parts = layout, key, parts
        with naming(model):
            self._model = _compile(model, shapes=bool(parts))
            # Without `parts` the root stands in for them, and nothing of it is stored.
            self._poses = Poses(self._model, human, object, parts or [human], distances=bool(parts))
        person, thing = self._poses.human, self._poses.thing
        name_of = {body: name for name, body in thing.bodies.items()}
        self._parent_of = {
            name_of[b]: name_of[p] for b, p in thing.parent_of.items() if p in name_of
        }
        self._placement = Placement(self._poses)
        self._needs_mocap = person.on_mocap and not person.joints
        self._saved_model = is_saved_model(model)
        self.unplaced = False
        """Whether a log did not say where the object stood, although its `qpos` does not either."""

    def __call__(self, files: Files) -> None:
        log, reference = files.main, files.open(self._layout.reference.file)
        stated = {*log.keys, *reference.keys, *self._layout.arrays}
        if self._parts and (clash := stated & {"contact_force", *_OF_PARTS, *_OF_LINKS}):
            raise RolloutError(f"has its own {min(clash)}; leave --part out")
        skipped = set(() if self._parts else (*_OF_PARTS, "link_points"))
        if "link_names" in stated:  # Its contact arrays have links of their own.
            skipped |= set(_OF_LINKS)
        fixed = {name: array for name, array in self._poses.fixed.items() if name not in skipped}
        if "link_parents" not in stated and (links := self._own_links(log, reference)):
            fixed["link_parents"] = np.array(link_parents(links, self._parent_of, {}))
        names = {name: array for name, array in fixed.items() if name in NAMED_BY.values()}
        saved = self._saved(log, "")
        if self._needs_mocap and not saved.keys() & {"mocap_pos", "xpos"}:
            raise RolloutError(
                "the human is a mocap body, so qpos does not hold its motion; save "
                "data.mocap_pos and data.mocap_quat under these names"
            )
        self.unplaced |= self._placement.matters and not (saved or self._saved_model)
        computed = fixed | self._arrays(log, self._key, skipped, saved)
        keys = [f"ref_{self._key}"] + [self._key] * (reference is not log)
        if key := next((key for key in keys if key in reference.keys), None):
            own = self._saved(reference, key.removesuffix(self._key))
            if not own and self._placement.changes:
                raise RolloutError(
                    f"{min(saved)} places the bodies differently from row to row, and the "
                    f"reference does not say where they stood; save its ref_{min(saved)} too"
                )
            poses = self._arrays(reference, key, skipped, own or None) | names
            _add(
                reference, {f"ref_{name}": array for name, array in poses.items()}, names, computed
            )
        _add(log, computed, names, computed)
        log.add(self._ending(log))

    def _own_links(self, log: File, reference: File) -> list[str]:
        """Return the `link_names` that the log, its layout or its reference states."""
        entry = self._layout.entry("link_names")
        if entry.file or entry.columns or entry.drop:
            return []  # Only the layout's reader knows which are left.
        key, found = entry.key or "link_names", entry.value
        if found is None:
            found = next((file.load(key) for file in (log, reference) if key in file.keys), [])
        return list(normalise(key, np.ravel(found), "names"))

    def _saved(self, file: File, prefix: str) -> Arrays:
        """Return the arrays that say where the model's bodies stood."""
        keys = {name: prefix + name for name in SAVED}
        for name in ("body_pos", "body_quat"):  # The format's arrays of these names have 3 axes.
            if prefix + name in file.keys and len(file.shape(prefix + name)) == 2:
                keys[f"model_{name}"] = prefix + name
        return {
            name: normalise(key, file.load(key), "number").astype(float)
            for name, key in keys.items()
            if key in file.keys and key not in self._layout.ignore
        }

    def _arrays(self, file: File, key: str, skipped: set[str], saved: Arrays | None) -> Arrays:
        """Without `saved`, the bodies stay where they stood in the log."""
        qpos, nq = normalise(key, file.load(key), "number"), self._model.nq
        if qpos.ndim < 2 or qpos.shape[-1] != nq:
            raise RolloutError(
                f"{file.label}{key} has shape {qpos.shape}, expected (frames, {nq}) for this model"
            )
        rows, poses = qpos.reshape(-1, nq), self._poses
        first = {
            k: v[0] for k, v in poses.along(self._model.qpos0[None]).items() if k not in skipped
        }
        if (size := len(rows) * sum(row.nbytes for row in first.values())) > MAX_DECODED_BYTES:
            raise RolloutError(
                f"{key} gives {size / 2**30:.1f} GiB of poses, past the limit of 2 GiB"
            )
        arrays = {name: np.full((len(rows), *row.shape), np.nan) for name, row in first.items()}
        if (usable := np.abs(rows).max(axis=1, initial=0) < mujoco.mjMAXVAL).any():
            if saved is None:
                self._placement.stay()
            else:
                self._placement.follow(saved, qpos, usable)
            found = poses.along(rows[usable], self._placement.place if saved else None)
            for name, array in arrays.items():
                array[usable] = found[name]
        return {name: a.reshape(*qpos.shape[:-1], *a.shape[1:]) for name, a in arrays.items()}

    def _ending(self, log: File) -> Arrays:
        """A diverged MuJoCo starts again without a word. Only its clock shows that."""
        if "time" not in log.keys or "time" in self._layout.ignore or self._layout.done:
            return {}
        time = normalise("time", log.load("time"), "number")
        if time.ndim != 1 or len(time) < 2 or {*ENDINGS} <= log.keys.keys():
            return {}
        ran = 1 + leading(np.diff(time) > 0)
        self._check_rate(log, time[:ran])
        if ran == len(time) or "valid_frames" in log.keys:
            return {}
        if any(name in self._layout.arrays for name in ENDINGS):
            raise RolloutError(
                f"time stops or goes back at row {ran}, as after a divergence; map `done` or "
                "`valid_frames` in the layout, and write `ignore: [time]`"
            )
        declared = str(log.load("termination").ravel()[0]) if "termination" in log.keys else ""
        crashed = {"termination": np.array("crash")} if declared in ("", "completed") else {}
        return {"valid_frames": np.array(ran), **crashed}

    def _check_rate(self, log: File, time: Any) -> None:
        entry = self._layout.arrays.get("fps")
        fps = entry.value if entry else log.load("fps").ravel()[0] if "fps" in log.keys else None
        if len(time) > 1 and isinstance(fps, int | float | np.number):
            found = (len(time) - 1) / float(time[-1] - time[0])
            if not math.isclose(found, fps, rel_tol=0.05):
                raise RolloutError(
                    f"fps is {fps:g}, but time has {found:.4g} rows a second; correct one of them"
                )


def _add(file: File, arrays: Arrays, names: Arrays, computed: Arrays) -> None:
    """The file's other arrays are read under the model's names, so they need its order."""
    for other in sorted(file.keys.keys() & ARRAYS.keys()):
        if other.removeprefix("ref_") in computed:
            continue
        axes = ["joint_names"] if other == "ref_phases" else [n for _, n in named_axes(other)]
        for named_by in (each for each in axes if each in names and each in file.keys):
            if file.load(named_by).astype(str).ravel().tolist() != names[named_by].tolist():
                raise RolloutError(
                    f"{file.label}{other} follows {named_by}, which is not the model's: "
                    f"{', '.join(names[named_by])}; save it in that order"
                )
    # Reference poses that the file holds itself keep their own order, to be matched by name.
    own = (name for name in names if name in file.keys and f"ref_{name}" not in file.keys)
    file.add({f"ref_{name}": file.load(name) for name in own} | arrays)


def _compile(path: StrPath, *, shapes: bool) -> mujoco.MjModel:
    try:
        return keep_awake(compiled_model(path, shapes=shapes))
    except ValueError as cause:
        raise RolloutError(f"is not a MuJoCo model: {' '.join(str(cause).split())}") from None
