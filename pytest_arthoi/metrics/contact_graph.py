"""The simulated contacts against the reference's, pair by pair (D1)."""

from functools import cached_property
from typing import Any

import numpy as np

from pytest_arthoi.metric_base import Metric, figure, signal
from pytest_arthoi.metrics.reference_contact import ReferenceContact
from pytest_arthoi.metrics.touch import Touch
from pytest_arthoi.metrics.utils import Flags, Floats
from pytest_arthoi.metrics.utils.reduce import any_per_row, share
from pytest_arthoi.metrics.utils.runs import longest_run, run_lengths


class ContactGraph(Metric):
    """An *edge* is a (part, link) pair. It is wrong where only one side has it in contact."""

    clauses = ("D1",)
    uses = (Touch, ReferenceContact)

    def prepare(self) -> None:
        self._touch, self._reference = self.of(Touch), self.of(ReferenceContact)

    @cached_property
    def _differs(self) -> Flags:
        return self._touch.pairs ^ self._reference.pairs

    @cached_property
    def touched(self) -> Flags:
        """(K, n): where each pair that the reference uses is in contact."""
        return self._reference.of_used(self._touch.pairs).astype(bool, order="C")

    @figure()
    def error(self) -> float | None:
        """The share of wrong edges, over all frames. It is also the graph's mean squared error."""
        return share(self._differs)

    @figure()
    def rate(self) -> float | None:
        """The share of required (frame, pair) entries that are in contact."""
        return share(self.touched, among=self._reference.wanted)

    @figure("", "part_names", "link_names")
    def pairs(self) -> list[dict[str, Any]]:
        """Each required pair's `rate` and `longest_seconds` in contact, while it is required."""
        parts, links = self.rollout.names("part_names"), self.rollout.names("link_names")
        rows = zip(*self._reference.used, self._reference.wanted, self.touched, strict=True)
        return [
            {
                "part": parts[part],
                "link": links[link],
                "required_frames": int(np.count_nonzero(wanted)),
                "rate": share(touched, among=wanted),
                "longest_seconds": longest_run(touched & wanted) / self.rollout.fps,
            }
            for part, link, wanted, touched in rows
        ]

    @signal()
    def wrong(self) -> Flags:
        """Whether any edge is wrong."""
        return any_per_row(self._differs)

    @signal("s")
    def part_lost_seconds(self) -> Floats:
        """The longest time for which a part that should touch the object has touched no link."""
        parts, lost = self._reference.used[0], np.zeros(self.frames, dtype=np.intp)
        for part in set(parts.tolist()):
            wanted = self._reference.wanted[parts == part].any(axis=0)
            lost = np.maximum(lost, run_lengths(wanted & ~any_per_row(self._touch.pairs[:, part])))
        return lost / self.rollout.fps
