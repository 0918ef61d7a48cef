"""What a kind of scene is, and what it hands to the simulation. This does not import MuJoCo."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypeAlias

from pydantic import Field

from pytest_arthoi.storage.config import Model

if TYPE_CHECKING:
    import mujoco

Factor: TypeAlias = Annotated[float, Field(ge=0, le=1000)]


@dataclass(frozen=True)
class Channel:
    """How a name under `motion` moves the object: qpos = its default + `scale` × value."""

    joint: str
    """The joint's name in the MJCF."""
    scale: float
    """The joint's motion in rad or m for a value of 1."""
    column: int = 0
    """Which of the joint's numbers, for a free joint."""

    def address(self, model: "mujoco.MjModel") -> int:
        """Return its index in `qpos`."""
        return int(model.joint(self.joint).qposadr[0]) + self.column


@dataclass(frozen=True)
class Stage:
    """An object as MJCF. Each link that can be held has a site `<link>_handle`.

    That site lies on the axis of a bar of `humanoid.BAR_RADIUS_M`, with z along the bar and x
    away from the humanoid. An actuator named `motor` is given its joint's scripted position.
    A mocap body named `ram` follows the scripted pose of the site `ram`.
    """

    root: str
    """The name of the object's root body."""
    bodies: str
    """Its `<body>` elements."""
    channels: dict[str, Channel]
    """By the names that may stand under `motion`."""
    actuators: str = ""
    """The content of the `<actuator>` element."""
    links: tuple[str, ...] | None = None
    """The bodies to record as links. By default, the root and each body that has a joint."""


class Scene(Model):
    """The `scene` section of a scenario. Each kind of scene is a subclass with its own keys."""

    kind: str
    """The name under which it is registered."""

    @property
    def links(self) -> Collection[str]:
        """The links that a hand can hold. The right hand holds the first by default."""
        raise NotImplementedError

    @property
    def channels(self) -> Collection[str]:
        """The names that may stand under `motion`."""
        raise NotImplementedError

    def build(self) -> Stage:
        """Return the object."""
        raise NotImplementedError
