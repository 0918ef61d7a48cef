"""CHORD's measure: the pose error of the link that is farthest off."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.object_root import ObjectRoot
from pytest_arthoi.metrics.task_joints import TaskJoints
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances, geodesic_angles

_POSITIONS, _QUATERNIONS = ("link_pos", "ref_link_pos"), ("link_quat", "ref_link_quat")


class LinkError(Metric):
    """The base counts as a link.

    Without the links' poses, a hinge's error stands for its link's rotation error, and a slide's
    for its position error. That is exact for a base in its place and a link's frame on its joint.
    """

    needs = ("object_root_quat", "ref_object_root_quat")
    reads = (*_POSITIONS, *_QUATERNIONS)
    uses = (ObjectRoot, TaskJoints)

    @cached_property
    def _posed(self) -> bool:
        return self.rollout.present.issuperset(self.reads)

    def _joint_errors(self, motion_type: str) -> list[Floats]:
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
        errors = (
            distances(*map(self.prefix, _POSITIONS)).T
            if self._posed
            else self._joint_errors("prismatic")
        )
        worst: Floats = np.max([self.of(ObjectRoot).error_m, *errors], axis=0)
        return worst

    @signal("rad")
    def worst_rad(self) -> Floats:
        """The largest rotation error of any link."""
        errors = (
            geodesic_angles(*map(self.prefix, _QUATERNIONS)).T
            if self._posed
            else self._joint_errors("revolute")
        )
        worst: Floats = np.max([self.of(ObjectRoot).error_rad, *errors], axis=0)
        return worst
