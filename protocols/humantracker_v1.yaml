# What HumanTracker's released code computes (GalaxyGeneralRobotics/HumanTracker, commit a277586).
# Its paper words the rule differently: that is sonic_v1.
metrics:
  schema_version: 1
  protocol: humantracker_v1
  status: published
  evidence:
    level: code
    code: [GalaxyGeneralRobotics/HumanTracker@a277586]
    signature: "876ad49ff38f"
  settings:
    drift:
      termination_metric: whole_body  # or trunk
      max_height_error_m: 0.25
      max_rotation_error_rad: 1.0
    tracking: {contact_height_m: 0.05}
  report: [tracking]
  primary: tracked
  verdicts:
    tracked:
      - {name: height, clause: H15, signal: drift.height_excess_m, at_most: 0}
      - {name: rotation, clause: H15, signal: drift.rotation_excess_rad, at_most: 0}
  clauses:
    H11: Each keypoint is compared in its robot's own heading frame, as seen from the simulated body.
    H12: Tracking errors are absolute values per component, averaged over every scheduled frame.
    H13: Acceleration and jerk are plain second and third differences of the joint angles.
    H14: A simulated foot touches the floor while its site is lower than the contact height.
    H15: A frame is bad when a watched keypoint's error has drifted past a limit since frame 0.
    H16: The first bad frame is the last that counts, so going bad only in the final frame passes.
