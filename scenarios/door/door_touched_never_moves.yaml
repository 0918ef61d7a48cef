schema_version: 2
description: >-
  The hand takes the handle and never pulls. The goal is only 20°, so the error stays inside the
  absolute limits, and the idle ratio alone catches it.
scene: {kind: door}
reference:
  motion: {door_deg: {2.1: 0, 2.9: 20}}
performance:
  motion: {door_deg: {0: 0}}
premises:
  - {measure: travel, of: door_deg, max: 0.2}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
caught_by: [object_joint, final_position]
caught_by_a: [object_joint, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0, within: 0.02}
    - {clause: F8, field: metrics.object_motion.active_position_mae, equals: 0.175, within: 0.009}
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
  artigrasp_v1:
    - {clause: AG3, field: success, equals: true}
    - {clause: AG2, field: metrics.success.articulation.passed, equals: false}
