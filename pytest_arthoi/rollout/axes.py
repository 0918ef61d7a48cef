"""What the format says of an array's axes and unit, for the code that converts other layouts."""

from functools import cache
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from pytest_arthoi.rollout.format import ARRAYS

Arrays: TypeAlias = dict[str, NDArray[Any]]
Dimension: TypeAlias = Literal["length", "angle"]

NAMED_BY = {
    "J": "joint_names",
    "L": "link_names",
    "B": "body_names",
    "D": "dof_names",
    "H": "part_names",
}
"""For each size, the array that names the entries of such an axis."""
OF_THE_REFERENCE = frozenset({"ref_fps", *(f"ref_{names}" for names in NAMED_BY.values())})
"""Keys by which a reference states its own rate and order, if they are not the rollout's."""
ENDINGS = ("termination", "valid_frames")
GOAL = "object_joint_goal"
POSITIONS = ("body_pos", "object_root_pos", "link_pos", "skin_points")
"""World positions. Each has a reference twin."""
LENGTHS = (*POSITIONS, "contact_distance", "contact_target_distance", "link_points", "mesh_points")

_MEASURED = ("_pos", "_vel", "_m", "_goal")

UNITS: dict[str, tuple[Dimension, float]] = {
    "m": ("length", 1),
    "cm": ("length", 100),
    "mm": ("length", 1000),
    "rad": ("angle", 1),
    "deg": ("angle", 57.29577951308232),
}
"""Each unit's dimension, and how many of it make a metre or a radian."""


@cache
def rows_of(name: str) -> Literal["S", "T"] | None:
    """Return S for a simulated array, T for a reference array, and None without an axis of time."""
    first = ARRAYS[name].sizes[:1]
    return "S" if first == ("S",) else "T" if first == ("T",) else None


@cache
def named_axes(name: str) -> list[tuple[int, str]]:
    """Return each axis whose entries have names, with the array that holds those names."""
    sizes = enumerate(ARRAYS[name].sizes)
    return [(axis, NAMED_BY[str(size)]) for axis, size in sizes if size in NAMED_BY]


def dimensions_of(name: str) -> tuple[Dimension, ...]:
    """Return the kinds of unit that a layout may state for an array."""
    own = name.removeprefix("ref_")
    if own in LENGTHS:
        return ("length",)
    if own in ("dof_pos", "dof_vel"):
        return ("angle",)
    is_plain = ARRAYS[name].kind in ("number", "distance") and own.endswith(_MEASURED)
    return ("length", "angle") if is_plain else ()
