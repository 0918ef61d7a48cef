schema_version: 2
description: >-
  Applied to the file of a good simulated opening: one body position is NaN at 2.6 s.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
edits: {nan_s: 2.6}
premises:
  - {measure: final, of: door_deg, equals: 60, within: 1}
caught_by: [completion]
caught_by_a: [completion]
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: nan}
    - {clause: F1, field: metrics.completion.valid_frames, equals: 65}
    - {clause: F1, field: metrics.completion.coverage, equals: 0.855, within: 0.001}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, equals: 0}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: null}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: nan}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: nan}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: nan}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: nan}
