schema_version: 2
description: The hand stops at 18 cm of 30 cm.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
performance:
  motion: {drawer_m: {0.8: 0, 2.2: 0.18}}
premises:
  - {measure: final, of: drawer_m, equals: 0.18, within: 0.004}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.6, within: 0.02}
    - {clause: F7, field: metrics.progress.hold, equals: 0.6, within: 0.02}
    - {clause: F8, field: metrics.object_motion.endpoint_error, equals: 0.12, within: 0.004}
    - {clause: F8, field: metrics.object_motion.active_position_mae, equals: 0.06, within: 0.004}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 0.4, within: 0.02}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.6, within: 0.02}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
