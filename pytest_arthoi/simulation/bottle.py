"""A free bottle on a table, as MJCF: the rigid object that is lifted, carried and dropped."""

from typing import Annotated, Literal

from pydantic import Field

from pytest_arthoi.simulation.humanoid import BAR_RADIUS_M, FINGER_RADIUS_M
from pytest_arthoi.simulation.stage import Channel, Factor, Scene, Stage

TABLE_HEIGHT_M = 0.8
_PLACE = "0.48 -0.12"
_GRIP_HEIGHT_M = 0.2
_LIP_RADIUS_M, _LIP_HALF_M = 0.026, 0.005


class Bottle(Scene):
    """A free bottle on a table before the right hand: a rigid object."""

    kind: Literal["bottle"]
    """`bottle`. It weighs 0.5 kg. Its channels are `bottle_forward_m`, `bottle_left_m` and
    `bottle_up_m`."""
    slack_m: Annotated[float, Field(ge=0, le=0.4)] = 0
    """How far the neck slips through the hook before its lip is caught."""
    friction: Factor = 1
    """A factor on the friction of neck and lip."""

    @property
    def links(self) -> list[str]:
        return ["bottle"]

    @property
    def channels(self) -> dict[str, Channel]:
        """The names under `motion`, along x, y and z. A value is the way from the start."""
        names = "bottle_forward_m", "bottle_left_m", "bottle_up_m"
        return {name: Channel("bottle", 1, axis) for axis, name in enumerate(names)}

    def build(self) -> Stage:
        """The hook goes around the neck and carries the bottle by its lip. Its origin is below."""
        lip = _GRIP_HEIGHT_M + FINGER_RADIUS_M + self.slack_m + _LIP_HALF_M + 0.001
        glass = 'rgba=".15 .55 .35 1"'
        neck = f'mass="0" priority="1" friction="{0.5 * self.friction}" {glass}'
        bodies = f"""
        <body name="table" pos="{_PLACE} {TABLE_HEIGHT_M}">
          <geom type="box" pos=".1 .2 -.02" size=".2 .3 .02" contype="1" conaffinity="0"
                rgba=".42 .3 .22 1"/>
          <geom type="box" pos=".1 .2 {-TABLE_HEIGHT_M / 2}"
                size=".04 .04 {TABLE_HEIGHT_M / 2 - 0.01}"
                contype="0" conaffinity="0" rgba=".42 .3 .22 1"/>
        </body>
        <body name="bottle" pos="{_PLACE} {TABLE_HEIGHT_M}" childclass="object">
          <freejoint name="bottle"/>
          <geom type="box" pos="0 0 .03" size=".06 .06 .03" mass=".5" {glass}/>
          <geom type="capsule" fromto="0 0 .06 0 0 {lip - BAR_RADIUS_M}"
                size="{BAR_RADIUS_M}" {neck}/>
          <geom type="cylinder" pos="0 0 {lip}" size="{_LIP_RADIUS_M} {_LIP_HALF_M}" {neck}/>
          <site name="bottle_handle" pos="0 0 {_GRIP_HEIGHT_M}"/>
        </body>"""
        return Stage("bottle", bodies, self.channels)
