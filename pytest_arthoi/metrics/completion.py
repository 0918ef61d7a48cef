"""How many frames count, and why the rollout ended (F1)."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metric_base.settings import OrOff, Threshold
from pytest_arthoi.metrics.utils.compare import above
from pytest_arthoi.metrics.utils.runs import first_true
from pytest_arthoi.storage.config import Model


class CompletionSettings(Model):
    fall_drop_m: OrOff[Threshold] = False
    """A root this far below its reference has fallen. With `false`, no fall is inferred."""
    success_completes: bool = False
    """Whether an episode that the simulator ends with `success` may be short of its schedule."""


class Completion(Metric):
    """The valid prefix ends at `valid_frames`, at the first non-finite frame, or at a fall."""

    clauses = ("F1",)
    stacks = True
    Settings = CompletionSettings
    settings: CompletionSettings

    @classmethod
    def needed_arrays(cls, settings: CompletionSettings) -> tuple[str, ...]:
        return () if settings.fall_drop_m is False else ("body_pos", "ref_body_pos")

    def prepare(self) -> None:
        rollout = self.rollout
        self.frames, self._reason = rollout.valid_frames, rollout.termination
        if rollout.finite_frames < self.frames:
            self.frames, self._reason = rollout.finite_frames, "nan"
        if (fall := self._first_fall()) is not None:
            self.frames, self._reason = fall, "fall"
        if self._reason == "success" and not self.settings.success_completes:
            self._reason = "completed"
        if self._reason == "completed" and self.frames < rollout.scheduled_frames:
            self._reason = "early_termination"

    def _first_fall(self) -> int | None:
        """The root is measured against the *reference* root, so a crouch is no fall."""
        if self.settings.fall_drop_m is False:
            return None
        height = np.s_[:, self.rollout.root_body, self.rollout.up_axis]
        reference, simulated = self.prefix("ref_body_pos")[height], self.prefix("body_pos")[height]
        drop_m = np.subtract(reference, simulated, dtype=np.float64)
        return first_true(above(drop_m, self.settings.fall_drop_m))

    @figure("frames")
    def scheduled_frames(self) -> int:
        """T, the length of the reference."""
        return self.rollout.scheduled_frames

    @figure("frames")
    def valid_frames(self) -> int:
        """n, the length of the valid prefix."""
        return self.frames

    @figure()
    def coverage(self) -> float:
        """n / T."""
        return self.frames / self.rollout.scheduled_frames

    @figure()
    def termination(self) -> str:
        """Why the prefix ends."""
        return self._reason

    @figure()
    def completed(self) -> bool:
        """Whether the rollout ran to its end."""
        return self._reason in ("completed", "success")
