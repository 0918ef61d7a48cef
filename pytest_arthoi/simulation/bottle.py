"""A free bottle on a table, as MJCF: the rigid object that is lifted, carried and dropped."""

from pytest_arthoi.simulation.humanoid import BAR_RADIUS_M, FINGER_RADIUS_M
from pytest_arthoi.simulation.scenes import Bottle
from pytest_arthoi.simulation.stage import Channel, Stage

TABLE_HEIGHT_M = 0.8
_PLACE = "0.48 -0.12"
_GRIP_HEIGHT_M = 0.2
_LIP_RADIUS_M, _LIP_HALF_M = 0.026, 0.005


def build_bottle(scene: Bottle) -> Stage:
    """The hook goes around the neck and carries the bottle by its lip. Its origin is below."""
    lip = _GRIP_HEIGHT_M + FINGER_RADIUS_M + scene.slack_m + _LIP_HALF_M + 0.001
    glass = 'rgba=".15 .55 .35 1"'
    neck = f'mass="0" priority="1" friction="{0.5 * scene.friction}" {glass}'
    bodies = f"""
    <body name="table" pos="{_PLACE} {TABLE_HEIGHT_M}">
      <geom type="box" pos=".1 .2 -.02" size=".2 .3 .02" contype="1" conaffinity="0"
            rgba=".42 .3 .22 1"/>
      <geom type="box" pos=".1 .2 {-TABLE_HEIGHT_M / 2}" size=".04 .04 {TABLE_HEIGHT_M / 2 - 0.01}"
            contype="0" conaffinity="0" rgba=".42 .3 .22 1"/>
    </body>
    <body name="bottle" pos="{_PLACE} {TABLE_HEIGHT_M}" childclass="object">
      <freejoint name="bottle"/>
      <geom type="box" pos="0 0 .03" size=".06 .06 .03" mass=".5" {glass}/>
      <geom type="capsule" fromto="0 0 .06 0 0 {lip - BAR_RADIUS_M}" size="{BAR_RADIUS_M}" {neck}/>
      <geom type="cylinder" pos="0 0 {lip}" size="{_LIP_RADIUS_M} {_LIP_HALF_M}" {neck}/>
      <site name="bottle_handle" pos="0 0 {_GRIP_HEIGHT_M}"/>
    </body>"""
    channels = {name: Channel("bottle", 1, axis) for axis, name in enumerate(scene.channels)}
    return Stage("bottle", bodies, channels)
