"""The kinds of scene, as a scenario's file states them. `run.BUILDERS` has the builder of each."""

from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Discriminator, Field, NonNegativeFloat, Tag

from pytest_arthoi.storage.config import Model

Factor: TypeAlias = Annotated[float, Field(ge=0, le=1000)]


class Cabinet(Model):
    """A cabinet with a door or a drawer before the right hand, and maybe one before the left."""

    kind: Literal["door", "drawer"]
    second: Literal["door", "drawer"] | None = None
    width_m: Annotated[float, Field(ge=0.25, le=0.6)] = 0.4
    handle_height_m: Annotated[float, Field(ge=0.5, le=1.4)] = 1.08
    damping: Factor = 1
    friction: Factor = 1
    mass: Annotated[float, Field(ge=0.1, le=100)] = 1
    spring: NonNegativeFloat = 0
    """Pulls the first link shut, in N·m/rad or N/m."""
    direction: Literal[1, -1] = 1
    """−1 makes the joints' readings fall as they open."""
    continuous_from_deg: float | None = None
    """Make the door's hinge continuous, with this reading when it is shut."""
    loose: bool = False
    """Stand the cabinet on a slippery floor, in place of fixing it."""
    driven_by: Literal["motor", "ram"] | None = None
    """A motor on the first joint, or a ram against its link, follows the performance's motion."""

    @property
    def links(self) -> dict[str, str]:
        """The links that have a handle, each with its kind."""
        second = {f"second_{self.second}": self.second} if self.second else {}
        return {self.kind: self.kind, **second}

    @property
    def channels(self) -> dict[str, str]:
        """The names under `motion`, each with its link. A value is how far open the link is."""
        units = {"door": "deg", "drawer": "m"}
        return {f"{link}_{units[kind]}": link for link, kind in self.links.items()}


class Bottle(Model):
    """A free bottle on a table before the right hand: a rigid object."""

    kind: Literal["bottle"]
    slack_m: Annotated[float, Field(ge=0, le=0.4)] = 0
    """How far the neck slips through the hook before its lip is caught."""
    friction: Factor = 1
    """A factor on the friction of neck and lip."""

    @property
    def links(self) -> dict[str, str]:
        """The bottle is its only link."""
        return {"bottle": "bottle"}

    @property
    def channels(self) -> dict[str, str]:
        """The names under `motion`, along x, y and z. A value is the way from the start."""
        return dict.fromkeys(("bottle_forward_m", "bottle_left_m", "bottle_up_m"), "bottle")


def _form(scene: Any) -> str:
    kind = scene.get("kind") if isinstance(scene, dict) else getattr(scene, "kind", None)
    return "<bottle>" if kind == "bottle" else "<cabinet>"


Scene: TypeAlias = Annotated[
    Annotated[Cabinet, Tag("<cabinet>")] | Annotated[Bottle, Tag("<bottle>")], Discriminator(_form)
]
"""A further kind joins as a union on `kind`, with `links` and `channels` of its own."""
