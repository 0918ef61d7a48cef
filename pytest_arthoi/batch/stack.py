"""Rollouts that share a reference and a valid prefix, seen by the metrics as one."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from numpy.typing import NDArray

from pytest_arthoi.engine.measurements import Measurements
from pytest_arthoi.rollout.axes import ENDINGS, rows_of
from pytest_arthoi.rollout.format import ARRAYS
from pytest_arthoi.rollout.validated import Rollout

_MAY_DIFFER = frozenset(
    {
        *ENDINGS,
        *(name for name in ARRAYS if rows_of(name) == "S"),
        *("ref_body_pos", "ref_body_quat", "ref_object_root_pos", "ref_object_root_quat"),
    }
)
"""The arrays that a metric of a stack reads for each rollout, through `Metric.prefix`."""


class Member(NamedTuple):
    """One environment, with its valid prefix found."""

    index: int  # type: ignore[assignment]
    rollout: Rollout
    measurements: Measurements

    def kind(self, own: Iterable[str]) -> object:
        """Return what rollouts of one stack have in common. `own` names the unshared arrays."""
        rollout, completion = self.rollout, self.measurements.completion
        stated = (rollout[name] for name in own if name not in _MAY_DIFFER and rollout.holds(name))
        bodies = rollout["body_pos"].shape[1] if rollout.holds("body_pos") else 0
        ending = completion.frames, completion.termination, rollout.scheduled_frames
        return ending, bodies, *((array.shape, array.tobytes()) for array in stated)


class Stack:
    """It answers as its first rollout does, but gives out no array in which its members differ."""

    def __init__(self, members: list[Member]) -> None:
        self.members = [member.rollout for member in members]
        self.known = members[0].measurements.shared.copy()
        """The results that hold for all members: so far, only how they end."""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.members[0], name)

    def __contains__(self, name: str) -> bool:
        return name in self.members[0]

    def __getitem__(self, name: str) -> NDArray[Any]:
        assert name not in _MAY_DIFFER, f"a metric that stacks must read {name} through `prefix`"
        return self.members[0][name]
