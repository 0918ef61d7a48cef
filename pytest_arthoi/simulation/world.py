"""The world that a scene and the humanoid are put in."""

import mujoco

from pytest_arthoi.simulation import humanoid
from pytest_arthoi.simulation.stage import Stage

STEPS_PER_SECOND = 250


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
