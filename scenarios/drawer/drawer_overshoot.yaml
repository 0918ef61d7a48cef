schema_version: 2
description: The drawer goes to 30 cm, past its goal of 18 cm. Progress and hold stop at 1.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.18}}
performance:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
premises:
  - {measure: final, of: drawer_m, equals: 0.3, within: 0.004}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 1}
    - {clause: F7, field: metrics.progress.hold, equals: 1}
    - {clause: F8, field: metrics.object_motion.endpoint_error, equals: 0.12, within: 0.004}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 1}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
