"""A reference that is plainly in degrees, centimetres or millimetres."""

import math
from collections.abc import Iterator

import numpy as np

from pytest_arthoi.metrics.utils import Floats
from pytest_arthoi.metrics.utils.geometry import distances
from pytest_arthoi.metrics.utils.reduce import extent
from pytest_arthoi.metrics.utils.series import unwrap
from pytest_arthoi.rollout.axes import LENGTHS
from pytest_arthoi.rollout.checks.doubt import LEAST_FRAMES, Doubt, Stated, spaced
from pytest_arthoi.rollout.validated import Rollout

SPELT = {"deg": "degrees", "cm": "centimetres", "mm": "millimetres"}
MAX_SPAN_RAD = math.tau + 1
MAX_LENGTH_M = 10.0
LONG_SLIDE_M = 2.5

_MAX_ANGLE_RAD = 2 * math.tau
_MAX_REACH_CM = 250.0
"""No body is farther from its root. A larger figure is taken for millimetres."""
_BLOCK_FRAMES = 512
_JOINTS, _BODIES, _DOFS = "ref_object_joint_pos", "ref_body_pos", "ref_dof_pos"
_BASE = "ref_object_root_pos"


def dimension_of(kind: str) -> str:
    """Return what a joint of this type measures."""
    return "length" if kind == "prismatic" else "angle"


def reference_units(rollout: Rollout, stated: Stated, reach: list[float]) -> Iterator[Doubt]:
    """Doubt the reference, but for each array and dimension whose unit a layout has `stated`.

    `reach` is each object joint's largest absolute value.
    """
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
            f"{_BODIES}: a body is {far:.4g} from the root, which looks like {SPELT[length]}"
        )
        propose(length, *LENGTHS)
    elif (_BASE, "length") not in stated and (unit := _unit_of_the_base(rollout)):
        findings.append(f"{_BASE} is far above the human, which looks like {SPELT[unit]}")
        propose(unit, "object_root_pos")
    for column in (column for column, each in enumerate(reach) if each > LONG_SLIDE_M / 2):
        kind = rollout["joint_types"].item(column)
        if (_JOINTS, dimension_of(kind)) in stated:
            continue
        if kind != "prismatic" and reach[column] < MAX_SPAN_RAD / 2:
            continue
        r = rollout[_JOINTS][:, column].astype(np.float64)
        low, high = extent(r)
        if kind == "prismatic" and (high - low > MAX_LENGTH_M or _outruns_all(rollout, r)):
            unit = length or ("mm" if high - low > 70 else "cm")
            guess = SPELT[unit] if length else "centimetres or millimetres"
        elif in_degrees(r, kind, rollout.fps):
            unit, guess = "deg", "degrees"
        else:
            continue
        findings.append(
            f"{_JOINTS}: the {kind} joint in column {column} runs from {low:.4g} to "
            f"{high:.4g}, which looks like {guess}"
        )
        propose(unit, "object_joint_pos", "object_joint_goal")
    if rollout.holds(_DOFS) and (_DOFS, "angle") not in stated and _mostly_past_a_turn(rollout):
        findings.append(f"{_DOFS}: many joints are past a full turn, which looks like degrees")
        propose("deg", "dof_pos", "dof_vel")
    if findings:
        lines = (f"{name}: {{unit: {_spelt(each)}}}" for name, each in units.items())
        message = f"{'; '.join(findings[:3])}. Convert it, or state the unit of each array"
        yield Doubt("unit", message, f"arrays: {{{', '.join(lines)}}}")


def _unit_of_the_base(rollout: Rollout) -> str | None:
    """Return the unit of an object's base that is too high for the human to reach."""
    if not (rollout.holds(_BASE) and rollout.holds(_BODIES)):
        return None
    height = rollout[_BASE].item(rollout.up_axis)
    if height < MAX_LENGTH_M or height - rollout[_BODIES].item(rollout.up_axis) < MAX_LENGTH_M:
        return None
    return "cm" if height <= _MAX_REACH_CM else "mm"


def _spelt(units: list[str]) -> str:
    return units[0] if len(units) == 1 else f"[{', '.join(units)}]"


def in_degrees(r: Floats, kind: str, fps: float) -> bool:
    """Return whether no joint of this type could take these values in radians."""
    low, high = extent(r)
    if kind == "revolute":
        span = high - low if high - low <= math.pi else np.ptp(unwrap(r))
        return bool(span > MAX_SPAN_RAD or max(-low, high) > _MAX_ANGLE_RAD)
    if kind != "continuous" or high - low <= MAX_SPAN_RAD or len(r) < LEAST_FRAMES:
        return False
    # A crank may turn for ever, but no hand makes four turns a second, or keeps up two a second.
    speeds = np.abs(np.diff(r)) * fps
    limit = 12 if high - low > 30 else 25
    return bool(2 * speeds[speeds > limit].sum() > speeds.sum())


def _outruns_all(rollout: Rollout, r: Floats) -> bool:
    """Whether a slide goes much farther than any body does in the same frames."""
    way = np.abs(r - r[0])
    if way.max() <= LONG_SLIDE_M or len(r) < LEAST_FRAMES or not rollout.holds(_BODIES):
        return False
    start, stop = (int((way > share * way.max()).argmax()) for share in (0.05, 0.95))
    poses = rollout[_BODIES][spaced(max(0, start - 1), stop + 1, 16)]
    return bool(0.9 * way.max() > 2 * distances(poses, poses[:1]).max() + 0.5)


def _mostly_past_a_turn(rollout: Rollout) -> bool:
    pose = rollout[_DOFS][rollout.scheduled_frames // 2]
    return int(np.count_nonzero(np.abs(pose) > MAX_SPAN_RAD)) > max(4, len(pose) // 4)


def _in_a_small_box(points: Floats) -> bool:
    """Whether the points are near enough by their bounds alone, which cost less than distances."""
    low, high = extent(points)
    if high - low <= MAX_LENGTH_M / math.sqrt(3):  # one cube for all axes: cheaper still
        return True
    lowest, highest = points.min(axis=0).min(axis=0), points.max(axis=0).max(axis=0)
    return math.dist(lowest.tolist(), highest.tolist()) <= MAX_LENGTH_M


def _far(rollout: Rollout) -> float | None:
    """Return a distance from the root that is past the limit, if there is one."""
    positions = rollout[_BODIES]
    for start in range(0, len(positions), _BLOCK_FRAMES):
        block = positions[start : start + _BLOCK_FRAMES]
        if _in_a_small_box(block):
            continue
        roots = block[:, rollout.root_body, np.newaxis].repeat(block.shape[1], axis=1)
        if (farthest := float(distances(block, roots).max())) > MAX_LENGTH_M:
            return farthest
    return None
