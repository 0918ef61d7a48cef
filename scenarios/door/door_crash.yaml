schema_version: 2
description: >-
  Applied to the file of a good simulated opening: the backend crashes at 1.6 s, and the arrays
  end there.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
edits: {stop_s: 1.6, termination: crash}
goal: {door_deg: 10}
premises:
  - {measure: final, of: door_deg, equals: 60, within: 1}
caught_by: [completion]
caught_by_a: [completion]
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: crash}
    - {clause: F1, field: metrics.completion.valid_frames, equals: 40}
    - {clause: F1, field: metrics.completion.coverage, equals: 0.526, within: 0.001}
    - {clause: F5, field: metrics.progress.value, equals: 0}
    - {clause: F7, field: metrics.progress.hold, equals: 0}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: null}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: crash}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: crash}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: crash}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: crash}
  goal_outcome_v1:
    - {clause: GO8, field: metrics.success.reached.failure_reason, equals: crash}
