"""Put a reference on the rollout's clock: another rate, a lag, and frames left out."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils.rotations import slerp
from pytest_arthoi.rollout.axes import rows_of
from pytest_arthoi.rollout.format import ARRAYS, MAX_DECODED_BYTES, MAX_FRAMES
from pytest_arthoi.rollout.layout.episodes import Episode
from pytest_arthoi.rollout.layout.places import Places
from pytest_arthoi.rollout.values import first_bad_row, normalise

_ANGLES = ("ref_object_joint_pos", "ref_dof_pos")


class Clock:
    """Frame t of the result is the reference at (t + max(0, −lag) + trim.start) / fps seconds."""

    def __init__(self, places: Places, fps: float) -> None:
        form = places.form
        self._overrun, self._trim = form.overrun_frames, form.trim
        self.set_lag(form.lag_frames)
        own_fps = form.reference.fps or fps
        _check_rates(places, fps, own_fps)
        self._ratio = 1.0 if _same(fps, own_fps) else fps / own_fps
        self._bytes = 0

    def set_lag(self, lag: int) -> None:
        """Make simulated row t + `lag` the instant of reference row t."""
        self._lag, self._first = lag, max(0, -lag) + self._trim.start
        self._lost = abs(lag) + self._trim.start + self._trim.end

    def frames(self, stored: int) -> int:
        """Return T, given the reference's stored rows."""
        resampled = math.floor(min((stored - 1) * self._ratio, 1e18) + 1e-9) + 1
        return max(0, resampled - self._lost)

    def simulated(self, episode: Episode, stop: int, stored: int | None) -> slice:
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
        if stored is not None:
            spare = math.ceil(stored * self._ratio - 1e-9) + self._overrun - self._trim.start
            if stop - start <= spare:
                stop = min(stop, start + self.frames(stored))
        return slice(start, stop)

    def reference(self, name: str, array: NDArray[Any]) -> NDArray[Any]:
        """Return a reference array on the rollout's clock."""
        if self._ratio == 1 and not self._lost:
            return array
        first, frames = self._first, self.frames(len(array))
        kind = ARRAYS[name].kind
        if kind == "quaternion" and (array.ndim < 2 or array.shape[-1] != 4):
            raise RolloutError(f"{name} has shape {array.shape}, expected a last axis of 4")
        array = normalise(name, array, kind)
        if kind != "flag" and (row := first_bad_row(array, kind, any_infinity=True)) is not None:
            raise RolloutError(f"{name} is not finite, or a zero quaternion, in row {row}")
        if self._ratio == 1 or len(array) < 2:
            return array[first : first + frames]
        self._bytes += frames * array[0].size * 8
        if frames > MAX_FRAMES or self._bytes > MAX_DECODED_BYTES:
            raise RolloutError(
                f"{name} would have {frames:,} frames once resampled, past the limit of "
                f"{MAX_FRAMES:,} frames or 2 GiB; check reference.fps"
            )
        return _resampled(name, array, np.arange(first, first + frames) / self._ratio)

    def next_reference(self) -> None:
        """Begin counting the resampled bytes of another reference."""
        self._bytes = 0

    def phases(self, phases: NDArray[Any], stored: int) -> NDArray[Any]:
        """Move frozen phases to the nearest frames. Those outside the reference stay outside."""
        if (self._ratio == 1 and not self._lost) or phases.shape[-1:] != (3,):
            return phases
        moved = normalise("ref_phases", phases, "integer").reshape(-1, 3).copy()
        ends = moved[:, 1:]
        if ((ends < 0) | (ends >= stored)).any():
            raise RolloutError(f"ref_phases holds a frame outside 0 to {stored - 1}")
        nearest = np.floor(ends * self._ratio + 0.5) - self._first
        ends[:] = nearest.clip(0, self.frames(stored) - 1)
        return moved


def _same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-6)


def _check_rates(places: Places, fps: float, reference_fps: float) -> None:
    """Every file that states a rate must agree with the layout: nothing is resampled unasked."""
    main, rate_key = places.files.main, places.entry("fps").key
    claims = {(main, "fps", False), (main, "ref_fps", True)}
    for name, place in places.items():
        if rows_of(name) == "T" and (place.file is not main or places.entry(name).names):
            names = places.entry(name).names
            for file in {place.file, places.files.open(names.file if names else None)} - {main}:
                keys = ["ref_fps"] if "ref_fps" in file.keys else ["fps", rate_key or "fps"]
                claims |= {(file, key, True) for key in keys}
    for file, key, of_reference in claims:
        if key not in file.keys or key in places.form.ignore:
            continue
        found = normalise(key, file.load(key), "number").ravel().tolist()
        if len(found) == 1 and _same(found[0], reference_fps if of_reference else fps):
            continue
        stated = f"{file.label}{key} is {', '.join(f'{each:g}' for each in found[:3])}"
        if of_reference and not places.form.reference.fps:
            raise RolloutError(
                f"{stated}, but the rollout's fps is {fps:g}. A reference is resampled only when "
                f"a layout states its rate: `reference: {{fps: {stated.rpartition(' ')[2]}}}`"
            )
        raise RolloutError(
            f"{stated}, but the layout says {reference_fps if of_reference else fps:g}; "
            f"correct it, or write `ignore: [{key}]`"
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
