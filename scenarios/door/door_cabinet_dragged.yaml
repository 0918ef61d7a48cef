schema_version: 2
description: The door is stuck, so the pull drags the whole cabinet over the floor.
scene: {kind: door, loose: true, friction: 200}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 35}}
  hands: {right: {holds: door, grips_s: [[0.7, 2.2]]}}
premises:
  - {measure: travel, of: door_deg, max: 2}
  - {measure: moved_m, of: cabinet, min: 0.1}
  - {measure: touch_s, of: right_hand, against: door, min: 0.8}
caught_by: [object_joint, final_position, rest_position, object_root]
caught_by_a: [object_joint, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, max: 0.05}
    - {clause: F9, field: metrics.object_root.translation_mm, min: 40}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 1, within: 0.05}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, max: 0.05}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
