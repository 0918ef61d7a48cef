# DragMesh-2's success, progress and audits. Its episode stops on success and on detachment.
metrics:
  schema_version: 1
  protocol: dragmesh2_v1
  status: published
  evidence:
    level: code
    code: [AIGeeksGroup/DragMesh-2@ff38285]
    signature: "bfb8ad277489"
  settings:
    completion: {success_completes: true}
    task_joints: {only_widest: true}
    detachment: {max_distance_m: 0.1, done_share: &rho 0.5}
    episode: {done_share: *rho}  # Without this line, progress and clip099 cover the whole rollout.
  report: [stroke, episode]
  diagnostics: [control.clip099, detachment]
  primary: attached
  verdicts:
    attached:
      - {name: detachment, clause: DM4, signal: detachment.detached, equals: false, if_null: skip}
      - &reach {name: progress, clause: DM1, signal: stroke.reached, reduce: largest, at_least: *rho}
    reached:
      - *reach
  clauses:
    DM1: The joint must at some frame cover the share ρ of the reference's range.
    DM2: Progress is the way from the start to the goal at the frame that stops the episode, and at least 0.
    DM3: clip099 is the share of the episode's frames in which the largest action is saturated.
    DM4: The hand detaches if, once near the handle, it is too far from it before the task is done.
  paper:
    figures:
      - {name: success_rate, figure: success, better: higher, unit: object}
      - {name: worst_success_rate, figure: success, better: higher, unit: object, conditions: worst}
      - {name: progress, figure: stroke.progress, better: higher, if_missing: 0, unit: object}
      - {name: worst_progress, figure: stroke.progress, better: higher, if_missing: 0, unit: object, conditions: worst}
      - {name: clip099, figure: control.clip099, better: lower, unit: object, frames: episode.steps}
      - {name: detachment, figure: detachment.detached, better: lower, unit: object}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
