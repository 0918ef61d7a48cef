"""How the format describes one array."""

from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["number", "distance", "quaternion", "integer", "flag", "text", "names"]
"""A `distance` may be +inf; `names` is text in which no entry repeats."""


class Spec(NamedTuple):
    """A first size of S marks a simulated array, and one of T a reference array."""

    kind: Kind
    sizes: tuple[str | int, ...] = ()


def with_reference(name: str, kind: Kind, *sizes: str | int) -> dict[str, Spec]:
    """Return a simulated array and its twin `ref_<name>`."""
    return {name: Spec(kind, ("S", *sizes)), f"ref_{name}": Spec(kind, ("T", *sizes))}
