"""The humanoid as MJCF: 15 bodies, 22 position-controlled joints, and a rigid hook for a hand.

It faces +x, with +y to its left. A harness carries its weight and steadies its pelvis.
"""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import mujoco

SIDES = {"right": -1, "left": 1}
PELVIS_HEIGHT_M = 0.92
LEG_BONE_M = 0.42
HIP_DROP_M = 0.06
ANKLE_HEIGHT_M = 0.0395
"""The soles stand 0.5 mm into the floor."""
BAR_RADIUS_M = 0.01
FINGER_RADIUS_M = 0.012
HOOK_M = BAR_RADIUS_M + FINGER_RADIUS_M + 0.001
"""From the middle of the hook to the axis of either finger, or of the palm."""
LAG_S = 1 / 40
"""Every joint's kv / kp, and so the time by which it trails a moving target."""
HARNESS_LAG_S = 0.07
_ACCENT = 'rgba=".13 .42 .78 1"'


class Joint(NamedTuple):
    """A hinge with its servo. An axis along x or z is mirrored on the left."""

    axis: tuple[int, int, int]
    low_rad: float
    high_rad: float
    kp: float
    torque_nm: float


WAIST = {
    "waist_yaw": Joint((0, 0, 1), -1, 1, 1500, 200),
    "waist_pitch": Joint((0, 1, 0), -0.5, 1.2, 1500, 200),
}
ARM = {
    "shoulder_pitch": Joint((0, -1, 0), -1.8, 3, 500, 60),
    "shoulder_roll": Joint((-1, 0, 0), -1, 2, 500, 60),
    "shoulder_yaw": Joint((0, 0, 1), -1.8, 1.8, 500, 60),
    "elbow": Joint((0, -1, 0), 0.05, 2.7, 500, 60),
    "wrist_roll": Joint((0, 0, 1), -2.5, 2.5, 100, 20),
    "wrist_pitch": Joint((0, -1, 0), -1.6, 1.6, 100, 20),
    "wrist_yaw": Joint((1, 0, 0), -1.5, 1.5, 100, 20),
}
LEG = {
    "hip": Joint((0, -1, 0), -0.8, 2.4, 300, 150),
    "knee": Joint((0, 1, 0), 0, 2.6, 300, 150),
    "ankle": Joint((0, -1, 0), -0.8, 1.3, 100, 60),
}
JOINTS = WAIST | {f"{side}_{name}": joint for side in SIDES for name, joint in (ARM | LEG).items()}
"""In the order of the first actuators."""
HARNESS = slice(len(JOINTS), len(JOINTS) + 6)
"""The actuators that hold the pelvis: three for position, three for rotation."""


def _joint(name: str, strength: float) -> Joint:
    joint = JOINTS[name]
    if name.partition("_")[2] not in ARM:
        return joint
    return joint._replace(kp=joint.kp * strength, torque_nm=joint.torque_nm * strength)


def _hinges(prefix: str, names: str, strength: float) -> str:
    text, mirror = "", -1 if prefix == "left_" else 1
    for name in (prefix + name for name in names.split()):
        (x, y, z), low, high, _, torque = _joint(name, strength)
        text += f"""<joint name="{name}" axis="{x * mirror} {y} {z * mirror}" range="{low} {high}"
                           actuatorfrcrange="{-torque} {torque}"/>"""
    return text


def _arm(side: str, strength: float) -> str:
    """The hand points down its −z. Its hook opens towards the body's middle."""
    out, hook, reach = SIDES[side], HOOK_M, 0.09
    finger = f'size="{FINGER_RADIUS_M}" {_ACCENT}'
    palm, tip, near, far = out * hook, -out * 0.012, hook - reach, -hook - reach
    return f"""
    <body name="{side}_upper_arm" pos="0 {out * 0.19} .36" gravcomp="1">
      {_hinges(f"{side}_", "shoulder_pitch shoulder_roll shoulder_yaw", strength)}
      <geom fromto="0 0 0 0 0 -.29" size=".04"/>
      <body name="{side}_forearm" pos="0 0 -.29" gravcomp="1">
        {_hinges(f"{side}_", "elbow", strength)}
        <geom fromto="0 0 0 0 0 -.25" size=".03"/>
        <body name="{side}_hand" pos="0 0 -.27" gravcomp="1">
          {_hinges(f"{side}_", "wrist_roll wrist_pitch wrist_yaw", strength)}
          <geom fromto="0 0 0 0 {palm / 2} -.04" size=".026" {_ACCENT}/>
          <geom fromto="0 {palm} -.04 0 {palm} {far}" {finger}/>
          <geom fromto="0 {palm} {near} 0 {tip} {near}" {finger}/>
          <geom fromto="0 {palm} {far} 0 {tip} {far}" {finger}/>
          <site name="{side}_hook" pos="0 0 {-reach}" xyaxes="0 0 -1 0 1 0"/>
        </body>
      </body>
    </body>"""


def _leg(side: str, strength: float) -> str:
    return f"""
    <body name="{side}_thigh" pos="0 {SIDES[side] * 0.09} {-HIP_DROP_M}" gravcomp="1">
      {_hinges(f"{side}_", "hip", strength)}
      <geom fromto="0 0 -.02 0 0 {-LEG_BONE_M}" size=".06"/>
      <body name="{side}_shin" pos="0 0 {-LEG_BONE_M}" gravcomp="1">
        {_hinges(f"{side}_", "knee", strength)}
        <geom fromto="0 0 0 0 0 {0.04 - LEG_BONE_M}" size=".045"/>
        <body name="{side}_foot" pos="0 0 {-LEG_BONE_M}" gravcomp="1">
          {_hinges(f"{side}_", "ankle", strength)}
          <geom fromto="-.03 0 0 .12 0 0" size=".04" {_ACCENT}/>
        </body>
      </body>
    </body>"""


def bodies(strength: float) -> str:
    """Return the bodies, and the fixed site that the harness measures from."""
    limbs = {side: (_arm(side, strength), _leg(side, strength)) for side in SIDES}
    return f"""
    <site name="standing" pos="0 0 {PELVIS_HEIGHT_M}"/>
    <body name="pelvis" pos="0 0 {PELVIS_HEIGHT_M}" childclass="human" gravcomp="1">
      <freejoint name="pelvis"/>
      <site name="pelvis"/>
      <geom fromto="0 -.06 0 0 .06 0" size=".09" {_ACCENT}/>
      {limbs["right"][1]}{limbs["left"][1]}
      <body name="torso" pos="0 0 .1" gravcomp="1">
        {_hinges("", " ".join(WAIST), strength)}
        <geom fromto="0 0 .03 0 0 .22" size=".1"/>
        <geom fromto="0 -.09 .31 0 .09 .31" size=".095"/>
        <body name="head" pos="0 0 .52" gravcomp="1">
          <geom type="sphere" size=".095"/>
          <geom fromto=".06 -.035 .015 .06 .035 .015" size=".036" {_ACCENT}/>
        </body>
        {limbs["right"][0]}{limbs["left"][0]}
      </body>
    </body>"""


def actuators(strength: float) -> str:
    """Return a servo for each joint, then the harness."""
    text = ""
    for name in JOINTS:
        kp = _joint(name, strength).kp
        text += f'<position joint="{name}" kp="{kp}" kv="{kp * LAG_S}" inheritrange="1"/>'
    for axis in range(6):
        gear = " ".join("1" if index == axis else "0" for index in range(6))
        kp = 40_000 if axis < 3 else 5000
        text += f"""<position site="pelvis" refsite="standing" gear="{gear}"
                              kp="{kp}" kv="{kp * HARNESS_LAG_S}"/>"""
    return text


def go_limp(model: "mujoco.MjModel") -> None:
    """Take the harness away and slacken every joint, so that the humanoid collapses."""
    model.body_gravcomp[:] = 0
    for parameters in model.actuator_gainprm, model.actuator_biasprm:
        parameters[: len(JOINTS)] *= 0.01
        parameters[HARNESS] = 0
