# VLM-RMD's completion. The plan is the backend's, so a rollout must hold `substep_frames`.
metrics:
  schema_version: 1
  protocol: vlm_rmd_v1
  status: published
  evidence:
    level: guesses
    signature: "1dc7afe3aa26"
  report: [substeps.ratio]
  diagnostics: [contact_gap.target_mm]
  primary: complete
  verdicts:
    complete:
      - {name: substeps, clause: VR1, signal: substeps.all_done, equals: true}
      - {name: root, clause: VR2, signal: human.root_error_m, reduce: last, below: 0.2}
  clauses:
    VR1: Every sub-step must be done within the valid prefix, and the ratio is the share that is.
    VR2: At the last frame the root must be near the reference's end point.
    VR3: Precision is the mean distance from a part to its target point while contact is required.
  paper:
    figures:
      - {name: completion_rate, figure: success, better: higher}
      - {name: substep_ratio, figure: substeps.ratio, better: higher, if_missing: 0}
      - {name: precision, figure: contact_gap.target_mm, better: lower, keep: successes}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
