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
