schema_version: 2
description: The drawer is stuck, so the pull drags the whole cabinet over the floor.
scene: {kind: drawer, loose: true, friction: 200}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
  hands: {right: {holds: drawer, grips_s: [[0.7, 2.2]]}}
premises:
  - {measure: travel, of: drawer_m, max: 0.008}
  - {measure: moved_m, of: cabinet, equals: 0.3, within: 0.03}
  - {measure: touch_s, of: right_hand, against: drawer, min: 0.8}
caught_by: [object_joint, final_position, rest_position, object_root]
caught_by_a: [object_joint, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, max: 0.05}
    - {clause: F9, field: metrics.object_root.translation_mm, equals: 150, within: 15}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 1, within: 0.05}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, max: 0.05}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
