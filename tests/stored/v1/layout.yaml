schema_version: 1
arrays:
  termination: {key: status, values: {0: completed, 1: fall}}
  valid_frames: absent
  object_joint_pos: {key: door_angle, unit: deg}
  body_quat: {key: rotations, order: xyzw}
