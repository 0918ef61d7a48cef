schema_version: 2
description: >-
  The humanoid collapses after the movement. A drop of 0.3 m takes a quarter of a second or more.
seconds: 4.2
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  fall_s: 2.6
  hands: {right: {holds: door, grips_s: [[0.7, 2.44]]}}
premises:
  - {measure: lowest_m, of: pelvis, max: 0.4}
  - {measure: touch_s, of: head, against: floor, min: 0.02}
  - {measure: peak, of: door_deg, until_s: 2.6, equals: 60, within: 1}
caught_by: [completion]
caught_by_a: [completion]
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: fall}
    - {clause: F1, field: metrics.completion.valid_frames, min: 71, max: 81}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, equals: 0}
    - {clause: F8, field: metrics.object_motion.displacement, equals: null}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: fall}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: fall}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: fall}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: fall}
