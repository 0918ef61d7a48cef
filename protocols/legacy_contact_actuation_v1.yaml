# A reconstruction: what the original evaluator measures is known, but its formulas are not.
# To use the original, plug it in with --arthoi-legacy-evaluator or `arthoi audit --old`.
metrics:
  schema_version: 1
  protocol: legacy_contact_actuation_v1
  status: reconstruction
  evidence: {level: guesses}
  settings:
    completion: {fall_drop_m: 0.3}
    phases:
      type: auto
      smooth_seconds: 0.2
      max_gap_seconds: 0.3
      min_speed: {revolute: 0.05, prismatic: 0.01}
      min_travel: {revolute: 0.15, prismatic: 0.03}
    progress: {final_window_frames: 5, hold_seconds: 0.5, window_value: median, phase_weight: equal}
    contact:
      reference_source: annotation
      simulation_source: part_force
      min_force_n: 1.0
      max_distance_m: 0.01
  report: [progress, object_motion, human, contact]
  diagnostics: [object_root]
  primary: legacy
  verdicts:
    legacy:
      - {name: progress, clause: L3, signal: progress.value, at_least: 0.5}
      - {name: contact, clause: L3, signal: contact.coverage, at_least: 0.5}
      - {name: human, clause: L3, signal: human.error_m, reduce: mean, at_most: 0.3}
      - {name: object_root, clause: L3, signal: object_root.error_m, reduce: mean, at_most: 0.15, if_null: skip}
  aggregation:
    interval: jackknife
    confidence: 0.95
    margin: 0.05
    sweeps:
      hold: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      displacement: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.02, 0.05, 0.1, 0.15, 0.2]}
      endpoint_error: {revolute: [0.1, 0.2, 0.3, 0.4, 0.5], prismatic: [0.01, 0.02, 0.05, 0.08, 0.1]}
