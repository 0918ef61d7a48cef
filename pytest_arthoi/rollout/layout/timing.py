"""Put a reference on the rollout's clock: another rate, a lag, and frames left out."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils.rotations import slerp
from pytest_arthoi.rollout.axes import Arrays
from pytest_arthoi.rollout.format import ARRAYS, MAX_DECODED_BYTES, MAX_FRAMES
from pytest_arthoi.rollout.layout.episodes import Episode
from pytest_arthoi.rollout.layout.form import Layout
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import first_bad_row, normalise

_ANGLES = ("ref_object_joint_pos", "ref_dof_pos")


class Clock:
    """Frame t of the result is the reference at (t + max(0, −lag) + trim.start) / fps seconds.

    Simulated row t + `lag` is the instant of reference row t. `stored` is the number of the
    reference's stored rows, or None without a reference.
    """

    def __init__(self, layout: Layout, fps: float, lag: int, stored: int | None) -> None:
        self._overrun, self._trim = layout.overrun_frames, layout.trim
        self._lag, self._first, self.stored = lag, max(0, -lag) + self._trim.start, stored
        own_fps = layout.reference.fps or fps
        self._ratio = 1.0 if _same(fps, own_fps) else fps / own_fps
        lost = abs(lag) + self._trim.start + self._trim.end
        self._unchanged = self._ratio == 1 and not lost
        resampled = math.floor(min((stored - 1) * self._ratio, 1e18) + 1e-9) + 1 if stored else 0
        self.frames = max(0, resampled - lost)
        """T: the reference's rows on this clock."""

    def simulated(self, episode: Episode, stop: int) -> slice:
        """Return the rows to score. Too many past the reference's end stay, to be refused.

        A negative lag describes a log that lacks its first frames. An episode that begins with a
        reset has them, and loses them here, so that all episodes have the same reference.
        """
        skipped = self._trim.start
        if episode.first_frame is not None:
            skipped = self._first - episode.first_frame
        if skipped < 0:
            raise RolloutError(
                f"the episode starts at the reference's frame {episode.first_frame}. Switch random "
                "start times off; for a log that is written after each step, write "
                "`trim: {start: 1}`"
            )
        start = min(stop, episode.start + max(0, self._lag) + skipped)
        if self.stored is not None:
            spare = math.ceil(self.stored * self._ratio - 1e-9) + self._overrun - self._trim.start
            if stop - start <= spare:
                stop = min(stop, start + self.frames)
        return slice(start, stop)

    def reference(self, arrays: Arrays) -> Arrays:
        """Return reference arrays on this clock."""
        if self._unchanged:
            return arrays
        result, size, stop = {}, 0, self._first + self.frames
        for name, stored in arrays.items():
            array = _finite(name, stored)
            if self._ratio == 1 or len(array) < 2:
                result[name] = array[self._first : stop]
                continue
            size += self.frames * array[0].size * 8
            if self.frames > MAX_FRAMES or size > MAX_DECODED_BYTES:
                raise RolloutError(
                    f"{name} would have {self.frames:,} frames once resampled, past the limit of "
                    f"{MAX_FRAMES:,} frames or 2 GiB; check reference.fps"
                )
            result[name] = _resampled(name, array, np.arange(self._first, stop) / self._ratio)
        return result

    def phases(self, phases: NDArray[Any]) -> NDArray[Any]:
        """Move frozen phases to the nearest frames."""
        if self._unchanged or not self.stored or phases.shape[-1:] != (3,):
            return phases
        moved = normalise("ref_phases", phases, "integer").reshape(-1, 3).copy()
        ends = moved[:, 1:]
        if ((ends < 0) | (ends >= self.stored)).any():
            raise RolloutError(f"ref_phases holds a frame outside 0 to {self.stored - 1}")
        nearest = np.floor(ends * self._ratio + 0.5) - self._first
        ends[:] = nearest.clip(0, self.frames - 1)
        return moved


def _finite(name: str, array: NDArray[Any]) -> NDArray[Any]:
    """Check a reference array first, as cutting or resampling it could hide a bad row."""
    kind = ARRAYS[name].kind
    if kind == "quaternion" and (array.ndim < 2 or array.shape[-1] != 4):
        raise RolloutError(f"{name} has shape {array.shape}, expected a last axis of 4")
    array = normalise(name, array, kind)
    if kind != "flag" and (row := first_bad_row(array, kind, any_infinity=True)) is not None:
        raise RolloutError(f"{name} is not finite, or a zero quaternion, in row {row}")
    return array


def _same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-6)


def check_rates(places: Places, fps: float) -> None:
    """Every file that states a rate must agree with the layout: nothing is resampled unasked."""
    layout, main = places.layout, places.files.main
    rate_key = layout.entry("fps").key or "fps"
    claims = dict.fromkeys([(main, "fps", False), (main, "ref_fps", True)])
    for name in places.sides["T"]:
        names = layout.entry(name).names
        for file in {places[name].file, places.files.open(names.file if names else None)} - {main}:
            keys = ["ref_fps"] if "ref_fps" in file.keys else ["fps", rate_key]
            claims |= dict.fromkeys((file, key, True) for key in keys)
    for file, key, of_reference in claims:
        if key not in file.keys or key in layout.ignore:
            continue
        found = normalise(key, file.load(key), "number").ravel().tolist()
        expected = (of_reference and layout.reference.fps) or fps
        if len(found) == 1 and _same(found[0], expected):
            continue
        stated = f"{file.label}{key} is {', '.join(f'{each:g}' for each in found[:3])}"
        if of_reference and not layout.reference.fps:
            raise RolloutError(
                f"{stated}, but the rollout's fps is {fps:g}. A reference is resampled only when "
                f"a layout states its rate: `reference: {{fps: {stated.rpartition(' ')[2]}}}`"
            )
        raise RolloutError(
            f"{stated}, but the layout says {expected:g}; correct it, or write `ignore: [{key}]`"
        )


@np.errstate(invalid="ignore")
def _resampled(name: str, array: NDArray[Any], at: NDArray[Any]) -> NDArray[Any]:
    """Linear in position, along the short arc in angle, and the nearest row for flags."""
    kind = ARRAYS[name].kind
    if name.endswith("_pose"):
        raise RolloutError(f"{name} holds whole poses, which are not resampled; declare it absent")
    nearest = np.floor(at + 0.5 + 1e-9).astype(int).clip(max=len(array) - 1)
    if kind == "flag":
        flags: NDArray[Any] = array[nearest]
        return flags
    before = at.astype(int).clip(max=len(array) - 2)
    weight = (at - before).reshape(-1, *[1] * (array.ndim - 1))
    a, b = array[before].astype(np.float64), array[before + 1].astype(np.float64)
    if kind == "quaternion":
        return slerp(a, b, weight)
    step = b - a
    if name in _ANGLES:
        step -= math.tau * np.round(step / math.tau)
    result: NDArray[Any] = a + weight * step
    return np.where(np.isfinite(step), result, array[nearest]) if kind == "distance" else result
