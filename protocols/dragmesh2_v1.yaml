# DragMesh-2's success, progress and audits, checked against AIGeeksGroup/DragMesh-2 at ff38285.
# Its code also ends an episode on detachment: that is the verdict `attached`.
metrics:
  schema_version: 1
  protocol: dragmesh2_v1
  status: published
  settings:
    detachment: {max_distance_m: 0.1, done_share: &rho 0.5}
  report: [stroke]
  diagnostics: [control.clip099, detachment]
  primary: reached
  verdicts:
    reached:
      - &reach {name: progress, clause: DM1, signal: stroke.reached, reduce: largest, at_least: *rho}
    attached:
      - {name: detachment, clause: DM4, signal: detachment.detached, equals: false, if_null: undecided}
      - *reach
  clauses:
    DM1: The joint must at some frame cover the share ρ of the reference's range.
    DM2: Progress is the way from the start to the goal at the last valid frame, and at least 0.
    DM3: clip099 is the share of frames in which the largest action is saturated.
    DM4: The hand detaches if, once near the handle, it is too far from it before the task is done.
  paper:
    figures:
      - {name: success_rate, figure: success, better: higher, unit: object}
      - {name: worst_success_rate, figure: success, better: higher, unit: object, conditions: worst}
      - {name: progress, figure: stroke.progress, better: higher, if_missing: 0, unit: object}
      - {name: worst_progress, figure: stroke.progress, better: higher, if_missing: 0, unit: object, conditions: worst}
      - {name: clip099, figure: control.clip099, better: lower, unit: object}
      - {name: detachment, figure: detachment.detached, better: lower, unit: object}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
