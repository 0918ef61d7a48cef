# CHORD's object-centric termination. It watches the object's base, and no joint.
metrics:
  schema_version: 1
  protocol: chord_v1
  status: published
  report: [survival.seconds, survival.ratio, object_root]
  primary: tracked
  verdicts:
    tracked:
      - {name: position, clause: CH1, signal: object_root.error_m, reduce: largest, at_most: 0.15}
      - {name: rotation, clause: CH1, signal: object_root.error_rad, reduce: largest, at_most: 0.6981317007977318}  # 40°
  clauses:
    CH1: The rollout ends at the first frame whose object position or rotation error is past its limit.
    CH2: The time survived is that before the rollout ends, and its ratio is to the scheduled time.
  paper:
    figures:
      - {name: task_success, figure: success, better: higher, unit: task, ratio_above: 0.7}
      - {name: completion_ratio, figure: success, better: higher, unit: task}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
