schema_version: 2
description: The door goes to 55°, past its goal of 45°. Progress and hold stop at 1.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 45}}
performance:
  motion: {door_deg: {0.8: 0, 2.2: 55}}
premises:
  - {measure: final, of: door_deg, equals: 55, within: 1}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 1}
    - {clause: F7, field: metrics.progress.hold, equals: 1}
    - {clause: F8, field: metrics.object_motion.endpoint_error, equals: 0.175, within: 0.017}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 1}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
