"""One plot over time, at full length, and its thinned form for a page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.report.page import packed
from pytest_arthoi.report.thinning import spans

MOST_LANES = 8


@dataclass
class Plot:
    """One plot over time. Its parts are drawn by their kinds, which the page's style defines."""

    title: str
    note: str = ""
    unit: str = ""
    curves: dict[str, NDArray[Any]] = field(default_factory=dict)
    lanes: dict[str, dict[str, Flags]] = field(default_factory=dict)
    bad: list[Flags] = field(default_factory=list)
    bands: list[tuple[str, int, int]] = field(default_factory=list)
    limits: dict[tuple[float, str], list[str]] = field(default_factory=dict)
    """Each limit with its words, and the labels of the verdicts that have it."""
    runs: dict[tuple[int, int, bool, str, str], list[str]] = field(default_factory=dict)
    """Likewise each run that a gate timed: first and last frame, passed, length and limit."""
    failed: bool = False
    """Whether a gate on its signal fails."""

    def series(self) -> Iterator[NDArray[Any]]:
        """Yield the values of each curve and lane."""
        yield from self.curves.values()
        yield from (flags for lane in self.lanes.values() for flags in lane.values())

    def signals(self) -> Iterator[NDArray[Any]]:
        """Yield everything whose extremes must survive thinning."""
        yield from self.curves.values()
        yield from self.bad
        yield from (lane["missing"] for lane in self.lanes.values() if "missing" in lane)

    def data(self, frames: NDArray[np.intp], total: int) -> dict[str, Any]:
        """Return the plot at these frames, as the page's script reads it."""
        bad = [("bad", *span) for flags in self.bad for span in spans(flags, total)]
        return {
            "title": self.title,
            "note": self.note,
            "unit": self.unit,
            "curves": {
                kind: packed(values[frames[: frames.searchsorted(len(values))]])
                for kind, values in self.curves.items()
            },
            "lanes": [
                {"label": label, "spans": {kind: spans(flags, total) for kind, flags in of.items()}}
                for label, of in self.lanes.items()
            ],
            "bands": self.bands + bad,
            "limits": [(limit, _owned(words, by)) for (limit, words), by in self.limits.items()],
            "runs": [
                {"start": start, "end": end, "passed": passed}
                | {"label": f"{length}; {_owned(f'limit {limit}', by)}"}
                for (start, end, passed, length, limit), by in self.runs.items()
            ],
        }


def _owned(words: str, labels: list[str]) -> str:
    """Two verdicts that have the same limit share its label: `old and new limit 0.5 s`."""
    return f"{' and '.join(dict.fromkeys(reversed(labels)))} {words}".lstrip()
