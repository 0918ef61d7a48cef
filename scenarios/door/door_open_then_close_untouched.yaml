schema_version: 2
description: >-
  The humanoid stands by. A door that stays shut earns the closing phase, and no more than the
  idle baseline.
seconds: 4
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 1.8: 60, 2.4: 60, 3.4: 0}}
performance:
  hands: {}
premises:
  - {measure: travel, of: door_deg, max: 0.2}
  - {measure: touch_s, of: human, against: door, equals: 0}
caught_by: [object_joint, contact, final_position, rest_position]
caught_by_a: [object_joint, contact, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.5, within: 0.02}
    - {clause: F6, field: metrics.progress.idle_baseline, equals: 0.5, within: 0.02}
    - {clause: F7, field: metrics.progress.hold, equals: 0, within: 0.01}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 1, within: 0.01}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.5, within: 0.01}
    - {clause: L2, field: metrics.contact.coverage, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: contact}
