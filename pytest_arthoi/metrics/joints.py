"""The positions of the object's joints, with angles unwrapped (F2)."""

import math
from typing import NamedTuple

import numpy as np

from pytest_arthoi.metric_base import Metric
from pytest_arthoi.metric_base.settings import MotionType
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.series import unwrap


class Joint(NamedTuple):
    """One joint: q over the valid prefix, r over all scheduled frames."""

    column: int
    name: str
    motion_type: MotionType
    q: Floats
    r: Floats


class Joints(Metric):
    """Angles are unwrapped, and q is shifted by the turns that bring q[0] nearest r[0]."""

    clauses = ("F2",)
    stacks = True
    needs = ("joint_names", "joint_types", "object_joint_pos", "ref_object_joint_pos")

    def prepare(self) -> None:
        simulated, reference = self.prefix("object_joint_pos"), self.rollout["ref_object_joint_pos"]
        types = self.rollout.names("joint_types")
        self.all: list[Joint] = []
        for column, name in enumerate(self.rollout.names("joint_names")):
            q: Floats = simulated[..., column].astype(np.float64)
            r: Floats = reference[:, column].astype(np.float64)
            if types[column] == "prismatic":
                self.all.append(Joint(column, name, "prismatic", q, r))
                continue
            q, r = unwrap(q.T).T, unwrap(r)
            turns = np.rint((r[:1] - q[..., :1]) / math.tau)
            if np.count_nonzero(turns):
                q = q + math.tau * turns
            self.all.append(Joint(column, name, "revolute", q, r))
