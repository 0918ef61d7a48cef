"""A cabinet with passive doors and drawers, as MJCF. Its front is the plane x = `DISTANCE_M`."""

import math

from pytest_arthoi.simulation.humanoid import BAR_RADIUS_M
from pytest_arthoi.simulation.scenes import Cabinet
from pytest_arthoi.simulation.stage import Channel, Stage

DISTANCE_M = 0.58
DEPTH_M = 0.44
BAR_OFFSET_M = 0.07
_HALF_HEIGHT_M = {"door": 0.22, "drawer": 0.11}
_DAMPING = {"door": 0.5, "drawer": 5.0}
_FRICTION = {"door": 0.3, "drawer": 2.0}
_MASS_KG = {"door": 2.0, "drawer": 1.5}
_WOOD, _PAINT, _STEEL = ".42 .3 .22 1", ".95 .6 .2 1", ".2 .22 .25 1"


def build_cabinet(scene: Cabinet) -> Stage:
    """Return the cabinet, whose origin is on the floor, under the front's edge by the humanoid."""
    width, height = scene.width_m, scene.handle_height_m
    half = max(_HALF_HEIGHT_M[kind] for kind in scene.links.values()) + 0.005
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
    links = [
        _link(scene, name, kind, side)
        for (name, kind), side in zip(scene.links.items(), (-1, 1), strict=False)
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
    scales = {"door": math.radians(scene.direction), "drawer": scene.direction}
    channels = {
        channel: Channel(link, scales[scene.links[link]])
        for channel, link in scene.channels.items()
    }
    kp = 200 if scene.kind == "door" else 2000
    motor = f'<position name="motor" joint="{scene.kind}" kp="{kp}" kv="{kp / 40}"/>'
    return Stage("cabinet", bodies, channels, motor if scene.driven_by == "motor" else "")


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
    bar, first = -0.01 - BAR_OFFSET_M, side < 0
    rod = f'type="capsule" size="{BAR_RADIUS_M}" rgba="{_STEEL}" mass="0"'
    return f"""
    <body name="{name}" pos="0 {side * (width + 0.01)} {scene.handle_height_m}">
      <joint name="{name}" {joint} ref="{shut}" springref="{shut}" armature=".005"
             stiffness="{scene.spring * first}" damping="{_DAMPING[kind] * scene.damping}"
             frictionloss="{_FRICTION[kind] * scene.friction}" solreffriction=".01 1"
             solimpfriction=".99 .99 .001"/>
      {geoms}
      <geom fromto="{bar} {handle} -.08 {bar} {handle} .08" {rod}/>
      <geom fromto="{bar} {handle} -.08 -.01 {handle} -.08" {rod}/>
      <geom fromto="{bar} {handle} .08 -.01 {handle} .08" {rod}/>
      <site name="{name}_handle" pos="{bar} {handle} 0"/>
      {f'<site name="ram" pos="-.01 {handle + side * 0.1} .05"/>' if first else ""}
    </body>"""
