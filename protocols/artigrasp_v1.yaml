# ArtiGrasp's three success rules, checked against zdchan/artigrasp at f9ff567.
# Its limits are angles, so a drawer is refused. A rigid object has no articulation verdict.
metrics:
  schema_version: 1
  protocol: artigrasp_v1
  status: published
  settings:
    touch: {min_force_n: 1.0}
  report: [object_tracking.final_position_mm, base_drift.final_mm, hinge]
  primary: task
  verdicts:
    task:
      - {name: position, clause: AG3, signal: object_root.error_m, reduce: last, below: 0.05}
      - {name: angle, clause: AG3, signal: object_root.error_rad, reduce: last, below: 0.2}
      - {name: articulation, clause: AG3, signal: hinge.error_rad, reduce: last, below: 0.5, if_null: skip}
    grasp:
      - {name: lift, clause: AG1, signal: base_drift.lift_m, reduce: last, above: 0.1}
      - {name: held, clause: AG1, signal: touch.touching, reduce: last, equals: true, if_null: undecided}
    articulation:
      - {name: articulation, clause: AG2, signal: hinge.turned_rad, reduce: last, above: 0.3, if_null: undecided}
  clauses:
    AG1: A grasp succeeds if at the last frame the object is lifted far enough and still touched.
    AG2: An articulation succeeds if at the last frame the hinge is far enough from where it began.
    AG3: The task succeeds if at the last frame position, angle and hinge angle are near the reference.
    AG4: The articulation error and the base's displacement are those of the last valid frame.
  paper:
    figures:
      - {name: task_success, figure: success, better: higher}
      - {name: grasp_success, figure: success.grasp, better: higher}
      - {name: articulation_success, figure: success.articulation, better: higher}
      - {name: articulation_error, figure: hinge.final_error_rad, better: lower}
      - {name: base_displacement, figure: base_drift.final_mm, better: lower}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
