"""How the format describes one array."""

from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["number", "distance", "quaternion", "integer", "flag", "text", "names"]
"""A `distance` may be +inf; `names` is text in which no entry repeats."""

SIZES = {
    "T": "scheduled frames: the rows of the reference, at least 2",
    "S": "simulated rows, at most T",
    "J, L": "the object's joints, and its links",
    "B, D, H": "the human's bodies, its joints, and its parts that can touch the object",
    "other letters": "any number that is the same in all arrays with that letter",
}


class Spec(NamedTuple):
    """A first size of S marks a simulated array, and one of T a reference array."""

    kind: Kind
    sizes: tuple[str | int, ...]
    about: str
    """What it holds, for the manual and the layout's schema."""


def with_reference(
    name: str, kind: Kind, sizes: tuple[str | int, ...], about: str
) -> dict[str, Spec]:
    """Return a simulated array and its twin `ref_<name>`. `sizes` are those of one frame."""
    return {name: Spec(kind, ("S", *sizes), about), f"ref_{name}": Spec(kind, ("T", *sizes), about)}
