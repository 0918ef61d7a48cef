"""Check that the arrays' shapes agree, before any of them is decoded."""

from functools import lru_cache
from typing import NamedTuple, TypeAlias

from pytest_arthoi.errors import RolloutError
from pytest_arthoi.rollout.format import ARRAYS, MAX_FRAMES
from pytest_arthoi.rollout.format.spec import Kind
from pytest_arthoi.rollout.values import REAL_KINDS

Shape: TypeAlias = tuple[int, ...]


class Planned(NamedTuple):
    """What its name and shape say about one array."""

    name: str
    reshape: Shape | None
    """Its shape in the format, if it is stored in another."""
    kind: Kind
    screened: bool
    """Whether it has rows of real numbers."""
    simulated: bool
    per_frame: bool


class Shapes(NamedTuple):
    simulated_frames: int
    scheduled_frames: int
    arrays: dict[str, Shape]
    """Each array's shape in the format's own terms."""
    present: frozenset[str]
    plan: list[Planned]


def _as_meant(shape: Shape, sizes: tuple[str | int, ...]) -> Shape:
    """Accept a scalar saved as (1,), and an axis of one joint, name or phase left out."""
    if not sizes and shape == (1,):
        return ()
    if len(shape) == len(sizes) - 1:
        if len(sizes) == 1 or sizes[-1] == "J":
            return (*shape, 1)
        if sizes[0] == "K":
            return (1, *shape) if shape[0] else (0, 3)
    return shape


@lru_cache(maxsize=64)
def check_shapes(stored: tuple[tuple[str, Shape], ...]) -> Shapes:
    """Return S, T and the shapes, given each array's name and stored shape."""
    first_seen: dict[str, tuple[int, str]] = {}
    arrays = {}
    for name, found in stored:
        sizes = ARRAYS[name].sizes
        shape = arrays[name] = _as_meant(found, sizes)
        expected = f"({', '.join(map(str, sizes))})" if sizes else "a single value"
        problem = f"{name} has shape {found}, expected {expected}"
        if len(shape) != len(sizes):
            raise RolloutError(problem)
        for size, length in zip(sizes, shape, strict=True):
            if size in ("S", "T") and length > MAX_FRAMES:
                raise RolloutError(
                    f"{name} has {length:,} frames, past the limit of {MAX_FRAMES:,}"
                )
            if isinstance(size, int):
                if length != size:
                    raise RolloutError(problem)
            elif length != (seen := first_seen.setdefault(size, (length, name)))[0]:
                raise RolloutError(f"{problem} with {size} = {seen[0]}, as in {seen[1]}")
            elif size == "B" and length == 0:
                raise RolloutError(f"{problem} with at least one body")
    simulated, simulated_in = first_seen.get("S", (0, ""))
    scheduled, scheduled_in = first_seen.get("T", (simulated, simulated_in))
    if scheduled_in and scheduled < 2:
        raise RolloutError(f"{scheduled_in} has {scheduled} frames, expected at least 2")
    if simulated > scheduled:
        raise RolloutError(
            f"{simulated_in} has {simulated} frames, more than the {scheduled} of {scheduled_in}; "
            "both sides need the same frame rate, and no simulated frame past the reference's end. "
            "In a layout, state the reference's rate (`reference: {fps: N}`), what marks a new "
            "episode (`done`), or how many rows to drop (`overrun_frames`)"
        )
    plan = [_planned(name, found, arrays[name]) for name, found in stored]
    return Shapes(simulated, scheduled, arrays, frozenset(arrays), plan)


def _planned(name: str, found: Shape, meant: Shape) -> Planned:
    kind, sizes, _ = ARRAYS[name]
    return Planned(
        name,
        reshape=None if found == meant else meant,
        kind=kind,
        screened=bool(sizes) and kind in REAL_KINDS,
        simulated=sizes[:1] == ("S",),
        per_frame=sizes[:1] in (("S",), ("T",)),
    )
