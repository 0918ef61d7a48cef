"""CHORD's measure: the pose error of the link that is farthest off."""

from functools import cached_property, reduce

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.link_tracking import LinkTracking
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.task_joints import TaskJoints
from pytest_arthoi.metrics.utils import Floats


class LinkError(Metric):
    """The base counts as a link.

    Without the links' poses, a hinge's error stands for its link's rotation error, and a slide's
    for its position error. That is exact for a base in its place and a link's frame on its joint.
    """

    needs = ("object_root_quat", "ref_object_root_quat")
    reads = ("link_pos", "link_quat", "ref_link_pos", "ref_link_quat")
    uses = (ObjectRoot, TaskJoints)
    may_use = (LinkTracking,)

    @cached_property
    def _posed(self) -> bool:
        return self.rollout.present.issuperset(self.reads)

    def _of_joints(self, motion_type: str) -> list[Floats]:
        joints = self.of(TaskJoints)
        joints.refuse_half_described_joints()
        return [abs(j.q - j.r[: self.frames]) for j in joints.all if j.motion_type == motion_type]

    @figure()
    def from_link_poses(self) -> bool:
        """Whether the errors come from the links' own poses, and not from the base and joints."""
        return self._posed

    @signal("m")
    def worst_m(self) -> Floats:
        """The largest position error of any link."""
        errors = [self.of(LinkTracking).worst_m] if self._posed else self._of_joints("prismatic")
        return reduce(np.maximum, errors, self.of(ObjectRoot).error_m)

    @signal("rad")
    def worst_rad(self) -> Floats:
        """The largest rotation error of any link."""
        errors = [self.of(LinkTracking).worst_rad] if self._posed else self._of_joints("revolute")
        return reduce(np.maximum, errors, self.of(ObjectRoot).error_rad)
