episodes: {groups: data/demo_*}
arrays:
  fps: 60
  termination: absent
  valid_frames: absent
  joint_names: [drawer]
  joint_types: [prismatic]
  object_joint_pos:
    key: states/articulation/cabinet/joint_position
    first_row: initial_state/articulation/cabinet/joint_position
    columns: 3
  object_joint_goal: [0.3]
