# A layout for Isaac Lab's recorder. Change the joint's name, column and goal, and check the frame
#   rate.
# `states` begins after the first step, so `first_row` adds the initial state.
# Files of Isaac Lab 3 are refused without `order: xyzw`.
# Export all episodes, and not only the successful ones.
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
