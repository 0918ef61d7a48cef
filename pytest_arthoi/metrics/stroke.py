"""DragMesh-2's measure: how much of the reference's range the joint covers."""

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.episode import Episode
from pytest_arthoi.metrics.joints import Joints
from pytest_arthoi.metrics.task_joints import TaskJoints, extremes
from pytest_arthoi.metrics.utils import Floats


class Stroke(Metric):
    """With several joints, each figure is that of the one which got least far."""

    uses = (Joints, TaskJoints)
    may_use = (Episode,)

    def prepare(self) -> None:
        self._reached = self.of(TaskJoints).reached

    def _progress(self, frames: slice) -> float:
        shares = (
            (joint.q[frames] - joint.r[0]) / (extremes(joint)[1] - joint.r[0])
            for joint in self.of(TaskJoints).chosen
        )
        return min(float(each.max(initial=0.0)) for each in shares) + 0.0

    @figure()
    def progress(self) -> float:
        """max(0, (q − q_start) / (q_goal − q_start)) where the episode or the rollout ends."""
        episode = self.context.get(Episode)
        steps = self.frames if episode is None else episode.steps
        return self._progress(np.s_[steps - 1 : steps])

    @figure()
    def peak_progress(self) -> float:
        """The largest progress at any valid frame. It can exceed 1."""
        return self._progress(np.s_[:])

    @signal()
    def reached(self) -> Floats:
        """The largest share of the reference's range that was reached so far."""
        return self._reached
