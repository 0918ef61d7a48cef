"""Whether the joints get to their goals at any time, and how late (F24)."""

from pytest_arthoi.metric_base import Metric, figure
from pytest_arthoi.metrics.phases import Phase, Phases
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.runs import first_from
from pytest_arthoi.metrics.utils.stacks import choose, greatest


def _arrivals(positions: Floats, phases: list[Phase]) -> list[int]:
    """Return the frame of arrival in each phase, in turn; after a miss, no valid frame."""
    frames, length = [0], positions.shape[-1]
    for phase in phases:
        frame, mark = frames[-1], phase.arrival
        waited = choose(frame > phase.start, frame - phase.start, 0)
        # Searching the whole series for each phase would cost phases × frames.
        for stop in () if (frame >= length) is True else (phase.rest_end + 1, length):
            since = positions[..., phase.start : stop]
            arrived = since >= mark if phase.travel > 0 else since <= mark
            frame = phase.start + first_from(arrived, waited)
            if (frame < stop) is True:
                break
        frames.append(frame)
    return frames[1:]


class Arrival(Metric):
    """A joint *arrives* when it has covered 90 % of a phase's travel. No verdict reads this.

    Progress looks at the time when the reference arrives, so it is near 0 for a late rollout.
    """

    clauses = ("F24",)
    stacks = True
    uses = (Phases,)

    def prepare(self) -> None:
        self._active = self.of(Phases).active
        self._simulated = [_arrivals(a.joint.q, a.phases) for a in self._active]

    @figure()
    def reached(self) -> bool:
        """Whether each active joint arrives in each of its phases, in their order, at any time."""
        return greatest(frames[-1] for frames in self._simulated) < self.frames

    @figure()
    def late(self) -> bool:
        """Whether the goals are reached, but one only after its phase has ended."""
        after_the_end = greatest(
            frame - phase.end
            for frames, active in zip(self._simulated, self._active, strict=True)
            for frame, phase in zip(frames, active.phases, strict=True)
        )
        return self.reached & (after_the_end > 0)

    @figure("s")
    def delay_seconds(self) -> float | None:
        """The longest time by which an arrival follows the reference's; null unless `reached`."""
        if self.reached is False:
            return None
        delays = [
            frame - due
            for frames, active in zip(self._simulated, self._active, strict=True)
            for frame, due in zip(frames, _arrivals(active.joint.r, active.phases), strict=True)
        ]
        return choose(self.reached, greatest(delays) / self.rollout.fps, None)
