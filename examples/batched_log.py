"""Score 256 environments at once, from a batched log."""

import mujoco
import numpy as np
from mujoco.rollout import rollout

from pytest_arthoi import evaluate_batch

model = mujoco.MjModel.from_xml_string("""
<mujoco><option timestep=".01" integrator="implicitfast"/><worldbody>
  <body><joint name="arm" type="slide" axis="1 0 0"/><geom size=".05"/></body>
  <body pos=".25 0 0"><joint name="rail" type="slide" axis="1 0 0" damping="200"/>
    <geom type="box" size=".2 .1 .1" density="200"/></body>
</worldbody><actuator><motor joint="arm"/></actuator></mujoco>""")
force = np.linspace(0, 40, 256)[:, None, None].repeat(200, axis=1)  # one for each environment
start = np.zeros((256, 1, 5))  # time, qpos and qvel
states, _ = rollout(model, mujoco.MjData(model), start[:, 0], force)
qpos = np.concatenate([start, states], axis=1)[..., 1:3]  # (environments, frames, joints)

task = {"fps": 100, "joint_names": ["rail"], "joint_types": ["slide"], "object_joint_goal": [0.2]}
batch = evaluate_batch(task | {"object_joint_pos": qpos[..., 1:]}, "goal_outcome_v1")
print(batch.summary())  # flat numbers, for TensorBoard or W&B
print(batch.table().tail(3))  # a row for each environment
