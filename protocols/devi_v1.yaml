# DeVI's success on mean errors. It watches the object's base, and no joint.
metrics:
  schema_version: 1
  protocol: devi_v1
  status: published
  evidence:
    level: guesses
    signature: "5999d8b0284d"
  report:
    - human.mpjpe_global_mm
    - human.root_translation_mm
    - body_groups
    - object_root
  primary: tracked
  verdicts:
    tracked:
      - {name: human, clause: DV1, signal: human.error_m, reduce: mean, below: 0.2}
      - {name: object, clause: DV1, signal: object_root.error_m, reduce: mean, below: 0.2}
  clauses:
    DV1: The mean MPJPE over all bodies and the mean object translation must be below their limits.
    DV2: Hand and body MPJPE are the global MPJPE over the hands and over the other bodies.
  paper:
    figures:
      - {name: success_rate, figure: success, better: higher}
      - {name: all_mpjpe, figure: human.mpjpe_global_mm, better: lower, keep: common_successes}
      - {name: body_mpjpe, figure: body_groups.body_mpjpe_mm, better: lower, keep: common_successes}
      - {name: hand_mpjpe, figure: body_groups.hand_mpjpe_mm, better: lower, keep: common_successes}
      - {name: root_translation, figure: human.root_translation_mm, better: lower, keep: common_successes}
      - {name: object_translation, figure: object_root.translation_mm, better: lower, keep: common_successes}
      - {name: object_orientation, figure: object_root.rotation_deg, better: lower, keep: common_successes}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
