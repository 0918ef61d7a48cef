"""How far the joints move that the task is not about (F8)."""

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.object_motion import ObjectMotion
from pytest_arthoi.metrics.utils.stacks import greatest


class InactiveJoints(Metric):
    """The largest `drift` of `object_motion.per_joint` for each unit, which a study can average."""

    clauses = ("F8",)
    stacks = True
    uses = (ObjectMotion,)

    def _largest(self, unit: str) -> float | None:
        joints = self.of(ObjectMotion).per_joint.values()
        drifts = [j["drift"] for j in joints if j.get("drift") is not None and j["unit"] == unit]
        return greatest(drifts) if drifts else None

    @figure("rad")
    def drift_rad(self) -> float | None:
        """The largest |q − q[0]| of an inactive hinge; null without one."""
        return self._largest("rad")

    @figure("m")
    def drift_m(self) -> float | None:
        """The largest |q − q[0]| of an inactive slide; null without one."""
        return self._largest("m")
