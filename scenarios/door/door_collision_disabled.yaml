schema_version: 2
description: >-
  The negative contact replay: the motion of door_open, with the humanoid passing through the
  door.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  collisions: false
premises:
  - {measure: travel, of: door_deg, equals: 0}
  - {measure: touch_s, of: human, against: door, equals: 0}
  - {measure: nearest_m, of: right_hand, against: door, max: 0}
caught_by: [object_joint, contact, final_position, rest_position]
caught_by_a: [object_joint, contact, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0, within: 0.005}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F8, field: metrics.object_motion.displacement, max: 0.009}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 1, within: 0.001}
    - {clause: F10, field: metrics.contact.longest_missing_seconds, equals: 2.32}
    - {clause: F9, field: metrics.human.mpjpe_global_mm, max: 10}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0, within: 0.005}
    - {clause: L2, field: metrics.contact.coverage, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
  chord_v1:
    - {clause: CH1, field: failure_reason, equals: rotation}
    - {clause: CH4, field: metrics.success.base_only.passed, equals: true}
  omnigrasp_v1:
    - {clause: OG2, field: success, equals: true}
  hdmi_v1:
    - {clause: HD4, field: failure_reason, equals: contact}
  physhoi_v1:
    - {clause: PH1, field: failure_reason, equals: contact}
