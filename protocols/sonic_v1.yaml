# SONIC's criterion as the HumanTracker paper words it. What its code computes is humantracker_v1.
metrics:
  schema_version: 1
  protocol: sonic_v1
  status: published
  evidence:
    level: paper
    signature: "b3020ac74178"
  settings:
    sonic:
      height_bodies:
        - pelvis
        - left_ankle_roll_link
        - right_ankle_roll_link
        - left_wrist_yaw_link
        - right_wrist_yaw_link
      max_height_error_m: 0.25
      max_rotation_error_rad: 1.0
  report: [sonic.termination_step, sonic.length_ratio, sonic.executed_frames, sonic.mpjpe]
  primary: tracked
  verdicts:
    tracked:
      - {name: height, clause: H18, signal: sonic.height_excess_m, at_most: 0}
      - {name: rotation, clause: H18, signal: sonic.rotation_excess_rad, at_most: 0}
  clauses:
    H18: A frame is bad when a watched body's world height or the pelvis rotation is past its limit.
    H19: Any bad frame fails, and MPJPE covers the frames up to and including the first.
