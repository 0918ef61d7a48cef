schema_version: 2
description: >-
  Applied to the file of a good simulated opening: the backend runs out of time at 2.6 s, and
  fills the later rows with NaN.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
edits: {stop_s: 2.6, termination: timeout, padding: nan}
premises:
  - {measure: final, of: drawer_m, equals: 0.3, within: 0.004}
caught_by: [completion]
caught_by_a: [completion]
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: timeout}
    - {clause: F1, field: metrics.completion.valid_frames, equals: 65}
    - {clause: F1, field: metrics.completion.coverage, equals: 0.855, within: 0.001}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, equals: 0}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: null}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: timeout}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: timeout}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: timeout}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: timeout}
