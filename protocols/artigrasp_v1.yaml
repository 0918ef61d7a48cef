# ArtiGrasp's three success rules. Its limits are angles, so a drawer is refused.
# A rigid object has no articulation verdict.
metrics:
  schema_version: 1
  protocol: artigrasp_v1
  status: published
  evidence:
    level: code
    code: [zdchan/artigrasp@f9ff567]
    signature: "6f18c7ce54e3"
  settings:
    touch: {min_force_n: 1.0}
  report: [object_tracking.final_position_mm, base_drift.final_mm, base_displacement, hinge, closest]
  primary: task
  verdicts:
    task:
      - {name: position, clause: AG3, signal: closest.position_m, below: 0.05}
      - {name: angle, clause: AG3, signal: closest.rotation_rad, below: 0.2}
      - {name: articulation, clause: AG3, signal: closest.hinge_rad, below: 0.5, if_null: skip}
      - {name: fell, clause: AG3, signal: object_tracking.final_position_mm, below: 1000}
      - {name: overturned, clause: AG3, signal: hinge.angle_rad, reduce: last, below: 2, if_null: skip}
    grasp:
      - &lift {name: lift, clause: AG1, signal: base_drift.lift_m, reduce: last, above: 0.1}
    articulation:
      - {name: articulation, clause: AG2, signal: hinge.turned_rad, reduce: last, above: 0.3, if_null: undecided}
      - {name: overturned, clause: AG2, signal: hinge.angle_rad, reduce: last, at_most: 2, if_null: undecided}
      - {name: displaced, clause: AG2, signal: base_drift.distance_m, reduce: last, at_most: 0.4}
    task_at_end:
      - {name: position, clause: AG5, signal: object_root.error_m, reduce: last, below: 0.05}
      - {name: angle, clause: AG5, signal: object_root.error_rad, reduce: last, below: 0.2}
      - {name: articulation, clause: AG5, signal: hinge.error_rad, reduce: last, below: 0.5, if_null: skip}
    grasp_held:
      - *lift
      - {name: held, clause: AG5, signal: touch.touching, reduce: last, equals: true, if_null: undecided}
  clauses:
    AG1: A grasp succeeds if at the last frame the object is lifted far enough.
    AG2: An articulation succeeds if at the last frame the hinge has turned far enough, is not overturned, and the base is near its start.
    AG3: The task succeeds if position, angle and hinge angle each come near their goal, and at the last frame the object has not fallen or overturned.
    AG4: The articulation error is that of the last valid frame, and the base's displacement is a mean over time.
    AG5: As the paper words them, the task is judged at the last frame, and a grasp must still be held there.
  paper:
    figures:
      - {name: task_success, figure: success, better: higher}
      - {name: grasp_success, figure: success.grasp, better: higher}
      - {name: articulation_success, figure: success.articulation, better: higher}
      - {name: articulation_error, figure: hinge.final_error_rad, better: lower}
      - {name: base_displacement, figure: base_displacement.mean_mm, better: lower}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
