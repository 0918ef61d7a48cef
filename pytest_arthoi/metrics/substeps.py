"""VLM-RMD's sub-steps: how much of a plan was done."""

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metric_base import Metric, figure


class Substeps(Metric):
    """The backend owns the plan, and says when each sub-step was done. Only the prefix counts."""

    needs = ("substep_frames",)

    def prepare(self) -> None:
        frames, scheduled = self.rollout["substep_frames"], self.rollout.scheduled_frames
        if not frames.size or frames.min() < -1 or frames.max() >= scheduled:
            raise RolloutError(
                f"substep_frames is {np.array2string(frames, threshold=10)}, expected for each of "
                f"one or more sub-steps a frame below {scheduled}, or −1 if it was never done"
            )
        self._done = (frames >= 0) & (frames < self.frames)

    @figure()
    def ratio(self) -> float:
        """The share of sub-steps that were done."""
        return int(np.count_nonzero(self._done)) / len(self._done)

    @figure()
    def all_done(self) -> bool:
        """Whether every sub-step was done."""
        return self.ratio == 1
