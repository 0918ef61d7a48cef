# OmniGrasp's trajectory and grasp success, and its TTR.
metrics:
  schema_version: 1
  protocol: omnigrasp_v1
  status: published
  settings:
    within: {signal: object_root.error_m, below: 0.12}
    touch: {min_force_n: 1.0}
  report:
    - within
    - object_tracking.position_mm
    - object_tracking.velocity_mm_frame
    - object_tracking.acceleration_mm_frame2
  diagnostics: [object_tracking.rotation_rad]
  primary: trajectory
  verdicts:
    trajectory:
      - {name: object, clause: OG2, signal: object_root.error_m, reduce: largest, at_most: 0.25}
    grasp:
      - {name: held, clause: OG1, signal: support.held, frames: {equals: true}, reduce: longest_run_seconds, at_least: 0.5, if_null: undecided}
  clauses:
    OG1: A grasp succeeds if the human alone holds the object for long enough without a break.
    OG2: The trajectory fails if the object is ever too far from the reference.
    OG3: TTR is the share of the scheduled frames on which the object is near the reference.
    OG4: The errors are means of position, rotation, and velocity and acceleration per frame.
  paper:
    figures:
      - {name: trajectory_success, figure: success, better: higher}
      - {name: grasp_success, figure: success.grasp, better: higher}
      - {name: ttr, figure: within.share, better: higher, if_missing: 0, keep: successes}
      - {name: e_pos, figure: object_tracking.position_mm, better: lower}
      - {name: e_rot, figure: object_tracking.rotation_rad, better: lower}
      - {name: e_vel, figure: object_tracking.velocity_mm_frame, better: lower}
      - {name: e_acc, figure: object_tracking.acceleration_mm_frame2, better: lower}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
