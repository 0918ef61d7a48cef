"""What a kind of scene hands to the simulation, and the world that it is put in."""

from dataclasses import dataclass

import mujoco

from pytest_arthoi.simulation import humanoid

STEPS_PER_SECOND = 250


@dataclass(frozen=True)
class Channel:
    """How a name under `motion` moves the object: qpos = its default + `scale` × value."""

    joint: str
    scale: float
    column: int = 0
    """Which of the joint's numbers, for a free joint."""

    def address(self, model: mujoco.MjModel) -> int:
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
    bodies: str
    channels: dict[str, Channel]
    actuators: str = ""


def steps_per_frame(fps: float) -> int:
    """A whole number, so that each frame falls on a physics step."""
    return round(STEPS_PER_SECOND / fps)


def build_model(stage: Stage, fps: float, *, strength: float, collisions: bool) -> mujoco.MjModel:
    """Put the humanoid and the object on a floor.

    Collision bits: 1 floor, 2 object. The humanoid does not collide with itself, nor the object.
    """
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco>
      <compiler angle="radian"/>
      <option timestep="{1 / (fps * steps_per_frame(fps))}" integrator="implicitfast"/>
      <size memory="4M"/>
      <visual>
        <global offwidth="1280" offheight="1280"/>
        <headlight ambient=".45 .45 .45" diffuse=".35 .35 .35" specular="0 0 0"/>
      </visual>
      <default>
        <geom solref=".01 1" friction=".5"/>
        <site group="4"/>
        <default class="object"><geom contype="2" conaffinity="1"/></default>
        <default class="human">
          <geom type="capsule" contype="0" conaffinity="{3 if collisions else 1}" density="800"
                rgba=".93 .94 .96 1"/>
          <joint armature=".02" damping=".2" actuatorgravcomp="true"/>
        </default>
      </default>
      <worldbody>
        <light directional="true" pos="-2 -1 4" dir=".45 .2 -1" diffuse=".4 .4 .4"/>
        <body name="floor">
          <geom type="plane" size="0 0 1" contype="1" conaffinity="0" rgba=".72 .76 .82 1"/>
        </body>
        {humanoid.bodies(strength)}
        {stage.bodies}
      </worldbody>
      <actuator>{humanoid.actuators(strength)}{stage.actuators}</actuator>
    </mujoco>""")
