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
