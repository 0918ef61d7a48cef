"""What a check reports, and the view of a rollout that all checks share."""

from collections.abc import Container, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.rollout.validated import Rollout

FEW_BODIES = 5
"""So few bodies can match another pose by chance, so a check then asks for more evidence."""
LEAST_FRAMES = 25
"""A shorter reference shows too little to tell a fault of the file from one of the controller."""
MOST_STALE_ROWS = 3
"""So many first rows may be left over from the last episode."""
TELLING_ROWS = 6
"""So many rows must agree before two sides are said to be saved in different ways."""

Stated: TypeAlias = Mapping[tuple[str, str], str]
"""The units that a layout states, by array and dimension."""


class Doubt(NamedTuple):
    """A sign that a valid file does not mean what it says."""

    kind: str
    """The name of the check, as `skip_checks` takes it."""
    message: str
    layout: str
    """The layout line that settles it, or empty if the file itself must change."""
    mended: bool = False
    """Whether scoring gives the right result all the same, and so refuses nothing."""


class DoubtError(RolloutError):
    """The refusal of a rollout, with the two ways to settle it."""

    def __init__(self, doubt: Doubt | str) -> None:
        if isinstance(doubt, Doubt):
            line = f". Write in a layout: `{doubt.layout}`" if doubt.layout else ""
            doubt = (
                f"{doubt.message}{line}. If the file is right as it is, write "
                f"`skip_checks: [{doubt.kind}]` in a layout, or save that array with the rollout"
            )
        super().__init__(doubt)


def as_one(doubts: Iterable[Doubt]) -> list[Doubt]:
    """Join doubts of one kind, each with a line under `arrays`, so that one line settles all."""
    if len(found := [*doubts]) < 2:
        return found
    entries = (doubt.layout.removeprefix("arrays: {")[:-1] for doubt in found)
    message = "; ".join(doubt.message for doubt in found)
    return [Doubt(found[0].kind, message, f"arrays: {{{', '.join(entries)}}}")]


def peak(values: Floats) -> float:
    """Return the largest absolute value."""
    values = np.abs(values)
    return float(values.item(values.argmax()))


def apart(a: Floats, b: Floats) -> float:
    """Return the largest difference between two poses, over bodies and axes."""
    return peak(a - b)


def is_a_shift(change: Floats, within: float) -> bool:
    """Return whether a change of pose moves all bodies alike."""
    return apart(change, change[..., :1, :]) <= within


def spaced(start: int, stop: int, most: int) -> NDArray[np.intp]:
    """Return up to `most` rows, evenly spread from `start` to the row before `stop`."""
    count = min(most, stop - start)
    return start + np.arange(count) * (stop - start - 1) // max(1, count - 1)


class Sides:
    """The simulated rows that ran, beside the reference.

    A check that finds a fault narrows or reorders this view, so that it hides no other fault.
    """

    def __init__(self, rollout: Rollout, stated: Stated, paired: Container[str]) -> None:
        self.rollout, self.stated, self._paired = rollout, stated, paired
        self.frames = min(rollout.valid_frames, rollout.finite_frames)
        self.body_order: Any = slice(None)
        self.padded = False
        """Whether rows of padding were cut off."""

    def has(self, name: str) -> bool:
        """Return whether both sides of an array were kept, and have values to compare."""
        return self.frames > 0 and name in self._paired

    def simulated(self, name: str, rows: Any) -> Floats:
        """Return simulated rows in float64."""
        values: Floats = self.rollout[name][rows].astype(np.float64)
        return values[:, self.body_order] if name.startswith("body_") else values

    def reference(self, name: str, rows: Any) -> Floats:
        """Return reference rows in float64."""
        values: Floats = self.rollout[f"ref_{name}"][rows].astype(np.float64)
        return values

    def telling_rows(self, name: str) -> NDArray[np.intp]:
        """Return the rows that show best how an array was saved.

        Those are early ones, before a controller has strayed, but not row 0, which may be stale.
        With few columns, the whole run must agree.
        """
        shape = self.rollout[name].shape
        few = len(shape) < 3 or shape[1] <= FEW_BODIES
        stop = self.frames if few and name != "dof_pos" else min(self.frames, LEAST_FRAMES)
        return spaced(min(1, stop - 1), stop, TELLING_ROWS * (2 if few else 1))
