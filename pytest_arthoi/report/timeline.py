"""One plot over time, at full length, and its thinned form for a page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.metrics.utils import Flags
from pytest_arthoi.report.page import packed
from pytest_arthoi.report.thinning import spans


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
    limits: list[tuple[float, str]] = field(default_factory=list)
    runs: list[dict[str, Any]] = field(default_factory=list)
    """The runs of frames that gates timed."""
    failed: bool = False
    """Whether a gate on its signal fails."""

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
            "limits": self.limits,
            "runs": self.runs,
        }
