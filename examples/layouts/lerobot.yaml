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
