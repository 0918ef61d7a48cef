# OmniGrasp's trajectory and grasp success, its TTR and its errors.
metrics:
  schema_version: 1
  protocol: omnigrasp_v1
  status: published
  evidence:
    level: code
    code: [ZhengyiLuo/Omnigrasp@49fc7b5, ZhengyiLuo/SMPLSim@b5c0872]
    signature: "9b73a988c1ea"
  settings:
    within: {signal: object_root.error_m, below: 0.12}
    lift: {min_height_m: 0.03, min_force_n: 1.0}
    touch: {min_force_n: 1.0}
  report:
    - within
    - lift
    - object_tracking.position_mm
    - object_tracking.velocity_mm_frame
    - object_tracking.acceleration_mm_frame2
  diagnostics: [object_tracking.rotation_rad]
  primary: trajectory
  verdicts:
    trajectory:
      - {name: object, clause: OG2, signal: object_root.error_m, reduce: largest, at_most: 0.25, spare_first: 2}
    grasp:
      - {name: lift, clause: OG1, signal: lift.seconds, above: 0.5, if_null: undecided}
    grasp_unbroken:
      - {name: held, clause: OG5, signal: support.held, frames: {equals: true}, reduce: longest_run_seconds, at_least: 0.5, if_null: undecided}
  clauses:
    OG1: A grasp succeeds if the object is lifted and in contact for long enough, in all.
    OG2: The trajectory fails if, after the first two frames, the object is ever too far from the reference.
    OG3: TTR is the share of the scheduled frames on which the object is near the reference.
    OG4: The errors are means of position, rotation, and velocity and acceleration per frame.
    OG5: As the paper words it, the human alone must hold the object for long enough without a break.
  paper:
    figures:
      - {name: trajectory_success, figure: success, better: higher}
      - {name: grasp_success, figure: success.grasp, better: higher}
      - {name: ttr, figure: within.share, better: higher, if_missing: 0, keep: successes, unit: frame}
      - {name: e_pos, figure: object_tracking.position_mm, better: lower, keep: successes, unit: frame}
      - {name: e_rot, figure: object_tracking.rotation_rad, better: lower, keep: successes, unit: frame}
      - {name: e_vel, figure: object_tracking.velocity_mm_frame, better: lower, keep: successes, unit: frame, differences: 1}
      - {name: e_acc, figure: object_tracking.acceleration_mm_frame2, better: lower, keep: successes, unit: frame, differences: 2}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
