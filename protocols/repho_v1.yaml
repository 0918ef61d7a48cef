# RePHO's SR-B and SR-F. What counts as a failure is a guess: InterMimic's tracking limits.
metrics:
  schema_version: 1
  protocol: repho_v1
  status: published
  settings:
    contact_gap: {near_m: 0.01}
    touch: {min_force_n: 1.0}
  report: [survival.longest_share, survival.longest_seconds]
  diagnostics:
    - contact_gap.recall
    - contact_gap.mean_mm
    - penetration
    - support
    - control.object_jerk
    - chamfer
  primary: sr_b
  verdicts:
    sr_b:
      - {name: human, clause: RP1, signal: human.error_m, reduce: largest, at_most: 0.5}
      - {name: object, clause: RP1, signal: object_root.error_m, reduce: largest, at_most: 0.5}
  clauses:
    RP1: SR-B needs human and object within their limits at every frame from start to end.
    RP2: SR-F is the longest stretch of frames with no failure, as a share of the scheduled length.
    RP3: Contact recall is the share of required frames on which a required pair is near enough.
    RP4: Penetration, float and jerk are D2's, D3's and D4's, and the Chamfer distance is aligned.
  paper:
    duration: survival.longest_seconds
    figures:
      - {name: sr_b, figure: success, better: higher}
      - {name: sr_f, figure: survival.longest_share, better: higher, if_missing: 0, min_seconds: 2}
      - {name: contact_recall, figure: contact_gap.recall, better: higher, keep: common_successes}
      - {name: contact_distance, figure: contact_gap.mean_mm, better: lower, keep: common_successes}
      - {name: penetration, figure: penetration.mean_depth_mm, better: lower, keep: common_successes}
      - {name: float, figure: support.float_share, better: lower, keep: common_successes}
      - {name: jerk, figure: control.object_jerk, better: lower, keep: common_successes}
      - {name: human_chamfer, figure: chamfer.human_mm, better: lower, keep: common_successes}
      - {name: object_chamfer, figure: chamfer.object_mm, better: lower, keep: common_successes}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
