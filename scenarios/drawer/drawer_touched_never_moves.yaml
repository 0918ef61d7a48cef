schema_version: 2
description: >-
  The hand takes the handle and never pulls. The goal is only 6 cm, so the error stays inside the
  absolute limits, and the idle ratio alone catches it.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {2.1: 0, 2.9: 0.06}}
performance:
  motion: {drawer_m: {0: 0}}
premises:
  - {measure: travel, of: drawer_m, max: 0.001}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
caught_by: [object_joint, final_position]
caught_by_a: [object_joint, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0, within: 0.02}
    - {clause: F8, field: metrics.object_motion.active_position_mae, equals: 0.03, within: 0.002}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 1, within: 0.03}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0, within: 0.02}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
