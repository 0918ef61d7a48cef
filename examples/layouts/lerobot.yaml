# A layout for LeRobot. Change the joint's name, column and goal, and check the frame rate.
# Give the import every file under `data/`.
# The rate and the columns' names come from `meta/info.json`.
episodes: {column: episode_index}
arrays:
  fps: {file: ../../meta/info.json, key: fps}
  termination: absent
  valid_frames: absent
  joint_names: [door]
  joint_types: [revolute]
  object_joint_pos:
    key: observation.environment_state
    names: {file: ../../meta/info.json, key: features.observation.environment_state.names}
  object_joint_goal: [0.3]
