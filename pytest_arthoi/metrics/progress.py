"""How far each movement got, and whether it stayed there (F5 to F7, L1)."""

import math
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import Threshold
from pytest_arthoi.metrics.joints import Joint
from pytest_arthoi.metrics.phases import LONGEST_WINDOW, Phase, Phases
from pytest_arthoi.metrics.utils.compare import TOLERANCE
from pytest_arthoi.metrics.utils.stacks import clipped, least, median
from pytest_arthoi.storage.config import Model


def _odd(frames: int) -> int:
    if frames % 2 == 0:
        raise ValueError(f"found {frames}, expected an odd number, as the window has a centre")
    return frames


class Windows(Model):
    final_window_frames: Annotated[int, Field(gt=0), AfterValidator(_odd)]
    """The odd number of frames around a phase's end in which progress is read."""
    hold_seconds: Threshold
    """How long hold is measured, at the end of the rest after a phase."""


class ProgressSettings(Windows):
    window_value: Literal["largest", "median"]
    """The value of the final window that counts."""
    phase_weight: Literal["frames", "equal"]
    """Whether a phase is weighted by its frames."""


class Progress(Metric):
    """Movement as a share of the reference's: (q − r[a]) / (r[b] − r[a]) for a phase [a, b]."""

    clauses = ("F5", "F6", "F7", "L1")
    stacks = True
    Settings = ProgressSettings
    settings: ProgressSettings
    uses = (Phases,)

    def prepare(self) -> None:
        self._phases = [(a.joint, phase) for a in self.of(Phases).active for phase in a.phases]
        frames = self.settings.hold_seconds * self.rollout.fps
        self._hold_frames = max(1, math.floor(min(frames + 0.5 + TOLERANCE, LONGEST_WINDOW)))

    def final_window(self, phase: Phase) -> slice:
        """[b − w, b + w]."""
        reach = self.settings.final_window_frames // 2
        return slice(max(0, phase.end - reach), phase.end + reach + 1)

    def hold_window(self, phase: Phase) -> slice:
        """The last `hold_seconds` before the joint moves again, never before the phase's end."""
        return slice(max(phase.end, phase.rest_end - self._hold_frames + 1), phase.rest_end + 1)

    def _reached(self, joint: Joint, phase: Phase) -> float:
        q = joint.q[..., self.final_window(phase)]
        if self.settings.window_value == "median" and q.size:
            return clipped(median((q - phase.origin) / phase.travel))
        best = phase.farthest(q)
        return 0.0 if best is None else clipped((best - phase.origin) / phase.travel)

    def _held(self, joint: Joint, phase: Phase) -> float:
        if phase.rest_end >= self.frames:
            return 0.0
        window = self.hold_window(phase)
        return clipped(1 + median(joint.q[..., window] - joint.r[window]) / phase.travel)

    def _weighted_mean(self, values: list[float]) -> float:
        by_frames = self.settings.phase_weight == "frames"
        weights = [phase.end - phase.start + 1 if by_frames else 1 for _, phase in self._phases]
        return sum(w * value for w, value in zip(weights, values, strict=True)) / sum(weights)

    @figure()
    def value(self) -> float:
        """The weighted mean over all phases, reached or not."""
        return self._weighted_mean([phase["value"] for phase in self.phases])

    @figure()
    def hold(self) -> float:
        """The least, over the phases, of 1 + median((q − r) / travel) in the hold window."""
        return least(self._held(joint, phase) for joint, phase in self._phases)

    @figure()
    def idle_baseline(self) -> float:
        """The `value` of an object that stays at r[0]."""
        return self._weighted_mean(
            [
                clipped((joint.r.item(0) - phase.origin) / phase.travel)
                for joint, phase in self._phases
            ]
        )

    @figure()
    def phases(self) -> list[dict[str, Any]]:
        """Each phase with its own value, by joint column and then by start."""
        return [
            {
                "joint": joint.name,
                "start": phase.start,
                "end": phase.end,
                "frames": phase.end - phase.start + 1,
                "value": self._reached(joint, phase),
            }
            for joint, phase in self._phases
        ]
