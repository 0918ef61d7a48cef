# A layout for robomimic. Change the joint's name, column and goal, and check the frame rate.
# A row of `states` holds the time, `qpos` and `qvel` before a step, so column 10 is `qpos[9]`.
# The state after the last step is only in `next_obs`.
# `dones` may be true at every successful step, and does not end an episode.
# robosuite's own collector saves only successful episodes, so its files give no success rate.
episodes: {groups: data/demo_*}
ignore: [dones]
arrays:
  fps: 20
  termination: absent
  valid_frames: absent
  joint_names: [hinge]
  joint_types: [revolute]
  object_joint_pos: {key: states, columns: 10}
  object_joint_goal: [0.3]
