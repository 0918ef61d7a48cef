# A layout for ManiSkill. Change the joint's name, column and goal, and check the frame rate.
# An articulation's state has 13 values for its root, then its joints' positions.
# Each flag describes the state after its step.
# `terminated` is also true on success.
# If your task records `fail`, write `termination: {flags: {fail: early_termination}}`.
episodes: {groups: traj_*}
ignore: [terminated, truncated]
arrays:
  fps: 20
  termination: absent
  valid_frames: absent
  joint_names: [drawer]
  joint_types: [prismatic]
  object_joint_pos: {key: env_states/articulations/cabinet, columns: 13}
  object_joint_goal: [0.3]
