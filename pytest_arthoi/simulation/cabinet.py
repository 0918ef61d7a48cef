"""A cabinet with passive doors and drawers, as MJCF. Its front is the plane x = `DISTANCE_M`."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, model_validator

from pytest_arthoi.simulation.humanoid import BAR_RADIUS_M
from pytest_arthoi.simulation.stage import Channel, Factor, Scene, Stage

DISTANCE_M = 0.58
DEPTH_M = 0.44
BAR_OFFSET_M = 0.07
_HALF_HEIGHT_M = {"door": 0.22, "drawer": 0.11}
_DAMPING = {"door": 0.5, "drawer": 5.0}
_FRICTION = {"door": 0.3, "drawer": 2.0}
_MASS_KG = {"door": 2.0, "drawer": 1.5}
UNITS = {"door": "deg", "drawer": "m"}
_PIVOT_M = 0.12
"""How far the lever's axis is above the middle of the handle."""
_LATCH = 'contype="4" conaffinity="4"'
_WOOD, _PAINT, _STEEL = ".42 .3 .22 1", ".95 .6 .2 1", ".2 .22 .25 1"


class Cabinet(Scene):
    """A cabinet with a door or a drawer before the right hand, and maybe one before the left."""

    kind: Literal["door", "drawer"]
    """Also the name of its link and its joint."""
    second: Literal["door", "drawer"] | None = None
    """Another one before the left hand, named `second_door` or `second_drawer`."""
    width_m: Annotated[float, Field(ge=0.25, le=0.6)] = 0.4
    """The width."""
    handle_height_m: Annotated[float, Field(ge=0.5, le=1.4)] = 1.08
    """The handle's height above the floor."""
    damping: Factor = 1
    """A factor on 0.5 N·m·s/rad for a door, or 5 N·s/m for a drawer."""
    friction: Factor = 1
    """A factor on 0.3 N·m for a door, or 2 N for a drawer."""
    mass: Annotated[float, Field(ge=0.1, le=100)] = 1
    """A factor on 2 kg for a door, or 1.5 kg for a drawer."""
    spring: NonNegativeFloat = 0
    """Pulls the first link shut, in N·m/rad or N/m."""
    direction: Literal[1, -1] = 1
    """−1 makes the joints' readings fall as they open."""
    continuous_from_deg: float | None = None
    """Make the door's hinge continuous, with this reading when it is shut."""
    loose: bool = False
    """Stand the cabinet on a slippery floor, in place of fixing it."""
    driven_by: Literal["motor", "ram", "damper"] | None = None
    """A motor on the first joint, or a ram against its link, follows the performance's motion.
    A damper is an actuator that only resists the first joint's speed."""
    handle: Literal["fixed", "lever"] | None = None
    """Makes the first handle a link of its own, `handle`. A door's lever unlatches it when
    `handle_deg` is about 25. A hand that holds the door or drawer then goes to its front."""

    @model_validator(mode="after")
    def _lever_is_on_a_door(self) -> Self:
        if self.handle == "lever" and self.kind != "door":
            raise ValueError("only a door can have a lever")
        return self

    @property
    def moving(self) -> dict[str, str]:
        """The doors and drawers, each with its kind."""
        second = {f"second_{self.second}": self.second} if self.second else {}
        return {self.kind: self.kind, **second}

    @property
    def links(self) -> list[str]:
        return ["handle"] * bool(self.handle) + list(self.moving)

    @property
    def channels(self) -> dict[str, Channel]:
        """A value is how far open the link is, or how far the lever is turned."""
        scales = {"door": math.radians(self.direction), "drawer": self.direction}
        channels = {
            f"{link}_{UNITS[kind]}": Channel(link, scales[kind])
            for link, kind in self.moving.items()
        }
        if self.handle == "lever":
            channels["handle_deg"] = Channel("handle", math.radians(1))
        return channels

    def build(self) -> Stage:
        kp = 200 if self.kind == "door" else 2000
        actuator = {
            "motor": f'<position name="motor" joint="{self.kind}" kp="{kp}" kv="{kp / 40}"/>',
            "damper": f'<velocity joint="{self.kind}" kv="{_DAMPING[self.kind]}"/>',
        }.get(self.driven_by or "", "")
        recorded = ("cabinet", *self.links) if self.handle else None
        return Stage("cabinet", _bodies(self), self.channels, actuator, recorded)


def _bodies(scene: Cabinet) -> str:
    """Return the cabinet, whose origin is on the floor, under the front's edge by the humanoid."""
    width, height = scene.width_m, scene.handle_height_m
    half = max(_HALF_HEIGHT_M[kind] for kind in scene.moving.values()) + 0.005
    right, left = -width - 0.015, width + 0.015 if scene.second else 0.005
    # The carcass: a plinth, two sides, a back and a top. Only a loose one has its mass matter.
    bottom, top, back = height - half, height + half, DEPTH_M
    carcass = [
        _box((0.012, back), (right - 0.02, left + 0.02), (0, bottom), _WOOD, 0),
        _box((0.012, back), (right - 0.02, right), (bottom, top), _WOOD, 0),
        _box((0.012, back), (left, left + 0.02), (bottom, top), _WOOD, 0),
        _box((back - 0.02, back), (right, left), (bottom, top), _WOOD, 0),
        _box((0.012, back), (right - 0.02, left + 0.02), (top, top + 0.02), _WOOD, 0),
    ]
    if scene.handle == "lever":  # The strike, in front of the lever's bolt.
        level = height + _PIVOT_M
        strike = _box((-0.01, 0.019), (0, 0.03), (level - 0.01, level + 0.01), _STEEL, 0)
        carcass.append(strike.replace("<geom ", f"<geom {_LATCH} "))
    links = [
        _link(scene, name, kind, side)
        for (name, kind), side in zip(scene.moving.items(), (-1, 1), strict=False)
    ]
    ram = """
    <body name="ram" mocap="true">
      <geom type="capsule" fromto="-.025 0 0 -.25 0 0" size=".025" contype="0" conaffinity="2"
            rgba=".8 .15 .15 1"/>
    </body>""" * (scene.driven_by == "ram")
    bodies = f"""
    <body name="cabinet" pos="{DISTANCE_M} 0 0" childclass="object">
      {'<freejoint name="cabinet"/>' if scene.loose else ""}
      <inertial pos="{back * 0.7} {(right + left) / 2} .1" mass="10" diaginertia=".6 .6 .3"/>
      {"".join(carcass + links)}
    </body>{ram}"""
    if scene.loose:
        bodies = bodies.replace("<geom ", '<geom priority="1" friction=".06" ', 1)
    return bodies


def _box(
    x: tuple[float, float], y: tuple[float, float], z: tuple[float, float], rgba: str, mass: float
) -> str:
    """A box between two bounds on each axis."""
    middle = " ".join(str((a + b) / 2) for a, b in (x, y, z))
    size = " ".join(str(abs(b - a) / 2) for a, b in (x, y, z))
    return f'<geom type="box" pos="{middle}" size="{size}" rgba="{rgba}" mass="{mass}"/>'


def _link(scene: Cabinet, name: str, kind: str, side: int) -> str:
    """A door or drawer on the right (−1) or left (+1), with its origin at its outer edge."""
    width, half, mass = scene.width_m, _HALF_HEIGHT_M[kind], _MASS_KG[kind] * scene.mass
    across = (0.0, -side * width)
    geoms = _box((-0.01, 0.01), across, (-half, half), _PAINT, mass)
    if kind == "door":
        handle = -side * (width - 0.06)
        joint = f'axis="0 0 {-side * scene.direction}"'
        limits = sorted([0, 2.0 * scene.direction])
    else:
        handle = -side * width / 2
        joint = f'type="slide" axis="{-scene.direction} 0 0"'
        limits = sorted([0, 0.4 * scene.direction])
        tray = (-side * 0.02, -side * (width - 0.02))
        geoms += _box((0.01, DEPTH_M - 0.03), tray, (0.02 - half, half - 0.04), ".85 .75 .6 1", 0)
    shut = 0.0
    if kind == "door" and scene.continuous_from_deg is not None:
        shut = math.radians(scene.continuous_from_deg)
    else:
        joint += f' range="{limits[0]} {limits[1]}"'
    first = side < 0
    return f"""
    <body name="{name}" pos="0 {side * (width + 0.01)} {scene.handle_height_m}">
      <joint name="{name}" {joint} ref="{shut}" springref="{shut}" armature=".005"
             stiffness="{scene.spring * first}" damping="{_DAMPING[kind] * scene.damping}"
             frictionloss="{_FRICTION[kind] * scene.friction}" solreffriction=".01 1"
             solimpfriction=".99 .99 .001"/>
      {geoms}
      {_handle(name, handle, scene.handle if first else None)}
      {f'<site name="ram" pos="-.01 {handle + side * 0.1} .05"/>' if first else ""}
    </body>"""


def _handle(link: str, y: float, own_link: str | None) -> str:
    """A bar on two posts. If it is a link of its own, a hand on `link` goes to the front."""
    bar = -0.01 - BAR_OFFSET_M
    rod = f'type="capsule" size="{BAR_RADIUS_M}" rgba="{_STEEL}" mass="0"'
    grip = f"""
      <geom fromto="{bar} {y} -.08 {bar} {y} .08" {rod}/>
      <geom fromto="{bar} {y} -.08 -.01 {y} -.08" {rod}/>
      <geom fromto="{bar} {y} .08 -.01 {y} .08" {rod}/>
      <site name="{"handle" if own_link else link}_handle" pos="{bar} {y} 0"/>"""
    if own_link is None:
        return grip
    lever = f"""
      <inertial pos="0 {y} {_PIVOT_M}" mass=".1" diaginertia=".001 .001 .001"/>
      <joint name="handle" pos="0 {y} {_PIVOT_M}" axis="1 0 0" range="0 .8" armature=".005"
             stiffness=".5" damping=".1"/>
      <geom fromto="-.01 {y} .08 -.01 {y} {_PIVOT_M}" {rod}/>
      <geom fromto=".03 {y} {_PIVOT_M} .03 {y + 0.09} {_PIVOT_M}" {rod} {_LATCH}/>"""
    weightless = '<inertial pos="0 0 0" mass="0" diaginertia="0 0 0"/>'  # MuJoCo 3.3 needs it.
    return f"""
      <site name="{link}_handle" pos="{BAR_RADIUS_M - 0.01} {y - 0.12} 0"/>
      <body name="handle">{lever if own_link == "lever" else weightless}{grip}</body>"""
