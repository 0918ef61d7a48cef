"""What moved the task joints towards their goals: the robot, a motor or the environment."""

from functools import cached_property

import numpy as np

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.goal import Goal, TaskJoint
from pytest_arthoi.metrics.motor import LEAST_EFFORT
from pytest_arthoi.metrics.touch import Touch
from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.metrics.utils.compare import above, at_least
from pytest_arthoi.metrics.utils.reduce import any_per_row
from pytest_arthoi.metrics.utils.trees import subtrees

_LINKS = ("joint_links", "link_names")


def _share_of_way(joint: TaskJoint, flags: Flags, unless: Flags | None = None) -> float:
    """Return the share of the joint's way that it made in steps with a flag at either end."""
    kept = np.minimum.accumulate(joint.progress[::-1])[::-1]
    steps, counted = np.diff(kept), flags[1:] | flags[:-1]
    if unless is not None:
        counted &= ~(unless[1:] | unless[:-1])
    return float(steps[counted].sum() / steps.sum()) if steps.any() else 0.0


class GoalCauses(Metric):
    """Each figure is a share of the way from a joint's first position to its last, or to its goal.

    Where a joint passes a position more than once, its last pass counts. A joint's links are the
    one that `joint_links` names and those that ride on it, such as a handle.
    """

    reads = ("link_parents",)
    uses = (Goal,)
    may_use = (Touch,)

    @cached_property
    def _links(self) -> list[Flags]:
        """(L,) for each task joint."""
        rollout, names = self.rollout, self.rollout.names("joint_links")
        unrelated = [-1] * len(rollout["link_names"])
        below = subtrees(
            rollout["link_parents"].tolist() if "link_parents" in rollout else unrelated
        )
        return [
            below[rollout.index("link_names", names[joint.column], "joint_links")]
            for joint in self.of(Goal).joints
        ]

    @cached_property
    def _touched(self) -> Flags:
        """(n, L): where any part touches each link."""
        return np.asarray(self.of(Touch).pairs.any(axis=1))

    def _may_hold_a_handle(self, touched: Flags, links: Flags) -> bool:
        """Without `link_parents`, any other link may ride on these, unless it must be the base."""
        if "link_parents" in self.rollout or (touched & links).any():
            return False
        unmoved = ~np.isin(self.rollout["link_names"], self.rollout["joint_links"])
        return bool((touched & ~unmoved if np.count_nonzero(unmoved) == 1 else touched).any())

    @figure("", *_LINKS)
    def contact_share(self) -> float | None:
        """The share of the way made while the robot touches the joint's links; the least joint's.

        Null if the robot touches only other links, and no `link_parents` says what they ride on.
        """
        if self.context.get(Touch) is None:
            return None
        touched, shares = self._touched, []
        for joint, links in zip(self.of(Goal).joints, self._links, strict=True):
            if self._may_hold_a_handle(touched, links):
                return None
            shares.append(_share_of_way(joint, any_per_row(touched, among=links)))
        return min(shares)

    @figure("", "object_actuation")
    def motor_share(self) -> float:
        """The share made while the joint's actuator pushes towards the goal; the largest joint's.

        An actuator that only damps pushes the other way, and does not count.
        """
        force = self.prefix("object_actuation")
        return max(
            _share_of_way(joint, above(joint.direction * force[:, joint.column], LEAST_EFFORT))
            for joint in self.of(Goal).joints
        )

    @figure("", *_LINKS, "environment_force")
    def environment_share(self) -> float | None:
        """The share made while the environment presses the joint's links, and the robot does not.

        It is the largest joint's. Null if `contact_share` is.
        """
        if self.contact_share is None:
            return None
        touch, touched = self.of(Touch), self._touched
        pressed = at_least(self.prefix("environment_force"), touch.settings.min_force_n, 0)
        return max(
            _share_of_way(joint, any_per_row(pressed, links), unless=any_per_row(touched, links))
            for joint, links in zip(self.of(Goal).joints, self._links, strict=True)
        )
