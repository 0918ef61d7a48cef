# InterMimic's early termination, with the limits of Sirui-Xu/InterMimic at c067809.
# The floor is at height 0. Its test of the interaction graph is left out.
metrics:
  schema_version: 1
  protocol: intermimic_v1
  status: published
  settings:
    touch: {min_force_n: 0.1}
  report:
    - survival.seconds
    - survival.human_error_mm
    - survival.base_error_mm
    - survival.point_error_mm
  primary: tracked
  verdicts:
    tracked:
      - {name: fall, clause: IM1, signal: posture.root_height_m, reduce: smallest, at_least: 0.3}
      - {name: human, clause: IM1, signal: human.error_m, reduce: largest, at_most: 0.5}
      - {name: object, clause: IM1, signal: object_root.error_m, reduce: largest, at_most: 0.5}
      - {name: object, clause: IM1, signal: link_tracking.add_m, reduce: largest, at_most: 0.5, if_null: skip}
      - {name: contact, clause: IM2, signal: contact_graph.part_lost_seconds, reduce: largest, at_most: 0.3333333333}  # 10 steps at 30 Hz
  clauses:
    IM1: The rollout ends when the root is too low, or the human or the object too far off.
    IM2: It also ends when a part that should touch the object has touched nothing of it for too long.
    IM3: The duration is the time before it ends, and the errors are means over that time.
  paper:
    duration: survival.seconds
    figures:
      - {name: success_rate, figure: success, better: higher, keep: any_trial, unit: task}
      - {name: duration, figure: survival.seconds, better: higher, if_missing: 0, keep: best_trial, unit: task}
      - {name: human_error, figure: survival.human_error_mm, better: lower, keep: best_trial, unit: task}
      - {name: object_error, figure: survival.point_error_mm, better: lower, keep: best_trial, unit: task}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
