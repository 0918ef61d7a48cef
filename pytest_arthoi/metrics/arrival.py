"""Whether the joints get to their goals at any time, and how late (F24)."""

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.phases import Phase, Phases
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.runs import first_true


def _arrivals(positions: Floats, phases: list[Phase]) -> list[int]:
    """Return the frame of arrival in each phase, in turn, up to the first that has none."""
    frames = [0]
    for phase in phases:
        start = max(phase.start, frames[-1])
        if (after := first_true(phase.has_arrived(positions[start:]))) is None:
            break
        frames.append(start + after)
    return frames[1:]


class Arrival(Metric):
    """A joint *arrives* when it has covered 90 % of a phase's travel. No verdict reads this.

    Progress looks at the time when the reference arrives, so it is near 0 for a late rollout.
    """

    clauses = ("F24",)
    uses = (Phases,)

    def prepare(self) -> None:
        self._active = self.of(Phases).active
        self._simulated = [_arrivals(a.joint.q, a.phases) for a in self._active]

    @figure()
    def reached(self) -> bool:
        """Whether each active joint arrives in each of its phases, in their order, at any time."""
        counts = zip(self._simulated, self._active, strict=True)
        return all(len(frames) == len(active.phases) for frames, active in counts)

    @figure()
    def late(self) -> bool:
        """Whether the goals are reached, but one only after its phase has ended."""
        return self.reached and any(
            frame > phase.end
            for frames, active in zip(self._simulated, self._active, strict=True)
            for frame, phase in zip(frames, active.phases, strict=True)
        )

    @figure("s")
    def delay_seconds(self) -> float | None:
        """The longest time by which an arrival follows the reference's; null unless `reached`."""
        if not self.reached:
            return None
        delays = [
            frame - due
            for frames, active in zip(self._simulated, self._active, strict=True)
            for frame, due in zip(frames, _arrivals(active.joint.r, active.phases), strict=True)
        ]
        return max(delays) / self.rollout.fps
