"""R5: refuse a reference that is plainly in degrees, centimetres or millimetres."""

import math
from collections.abc import Container

import numpy as np

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.reduce import extent
from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.rollout.axes import LENGTHS
from pytest_arthoi.rollout.validated import Rollout

_MAX_SPAN_RAD = math.tau + 1
_MAX_ANGLE_RAD = 2 * math.tau
_MAX_LENGTH_M = 10.0
_MAX_REACH_CM = 250.0
"""No body is farther from its root. A larger figure is taken for millimetres."""
_BLOCK_FRAMES = 512
_JOINTS, _BODIES = "ref_object_joint_pos", "ref_body_pos"
_SPELT = {"deg": "degrees", "cm": "centimetres", "mm": "millimetres"}


class UnitError(RolloutError):
    """Carries the units that the message proposes, by array."""

    def __init__(self, message: str, units: dict[str, list[str]] | None = None) -> None:
        super().__init__(message)
        self.units = units or {}


def check_units(rollout: Rollout, stated: Container[tuple[str, str]] = ()) -> None:
    """Screen the reference, but for each (array, dimension) whose unit a layout has `stated`."""
    findings: list[str] = []
    units: dict[str, list[str]] = {}

    def propose(unit: str, *arrays: str) -> None:
        for name in (each for array in arrays for each in (array, f"ref_{array}")):
            if name in rollout and unit not in units.setdefault(name, []):
                units[name].append(unit)

    length = None
    if rollout.holds(_BODIES) and (_BODIES, "length") not in stated and (far := _far(rollout)):
        length = "cm" if far <= _MAX_REACH_CM else "mm"
        findings.append(
            f"{_BODIES}: a body is {far:.4g} from the root, which looks like {_SPELT[length]}"
        )
        propose(length, *LENGTHS)
    if rollout.holds(_JOINTS) and rollout.holds("joint_types"):
        for column, kind in enumerate(rollout.names("joint_types")):
            slides = kind == "prismatic"
            if kind == "continuous" or (_JOINTS, "length" if slides else "angle") in stated:
                continue
            r = rollout[_JOINTS][:, column].astype(np.float64)
            low, high = extent(r)
            if slides and high - low > _MAX_LENGTH_M:
                unit = length or "mm"
                guess = _SPELT[unit] if length else "millimetres (or centimetres: then write cm)"
            elif not slides and _in_degrees(r, low, high):
                unit, guess = "deg", "degrees"
            else:
                continue
            findings.append(
                f"{_JOINTS}: the {kind} joint in column {column} runs from {low:.4g} to "
                f"{high:.4g}, which looks like {guess}"
            )
            propose(unit, "object_joint_pos")
    if findings:
        lines = ", ".join(f"{name}: {{unit: {spelt(each)}}}" for name, each in units.items())
        raise UnitError(
            f"{'; '.join(findings[:3])} (R5). Convert it, or state the unit in a layout, for each "
            "of these arrays that has it: "
            f"`arrays: {{{lines}}}`",
            units,
        )


def spelt(units: list[str]) -> str:
    """Return one unit or two as a layout writes them."""
    return units[0] if len(units) == 1 else f"[{', '.join(units)}]"


def _in_degrees(r: Floats, low: float, high: float) -> bool:
    span = high - low if high - low <= math.pi else np.ptp(unwrap(r))
    return bool(span > _MAX_SPAN_RAD or max(-low, high) > _MAX_ANGLE_RAD)


def _in_a_small_box(points: Floats) -> bool:
    """Whether the points are near enough by their bounds alone, which cost less than distances."""
    low, high = extent(points)
    if high - low <= _MAX_LENGTH_M / math.sqrt(3):  # one cube for all axes: cheaper still
        return True
    lowest, highest = points.min(axis=0).min(axis=0), points.max(axis=0).max(axis=0)
    return math.dist(lowest.tolist(), highest.tolist()) <= _MAX_LENGTH_M


def _far(rollout: Rollout) -> float | None:
    """Return a distance from the root that is past the limit, if there is one."""
    positions = rollout[_BODIES]
    for start in range(0, len(positions), _BLOCK_FRAMES):
        block = positions[start : start + _BLOCK_FRAMES]
        if _in_a_small_box(block):
            continue
        roots = block[:, rollout.root_body, np.newaxis].repeat(block.shape[1], axis=1)
        if (farthest := float(distances(block, roots).max())) > _MAX_LENGTH_M:
            return farthest
    return None
