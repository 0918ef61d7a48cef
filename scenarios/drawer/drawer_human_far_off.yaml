schema_version: 2
description: >-
  The humanoid stands 0.9 m behind its reference and does nothing. Every gate fails, and the first
  is named.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
performance:
  hands: {}
  pelvis: {forward_m: {0: -0.9}}
premises:
  - {measure: off_reference_m, of: pelvis, equals: 0.9, within: 0.01}
  - {measure: travel, of: drawer_m, max: 0.001}
  - {measure: touch_s, of: human, against: drawer, equals: 0}
caught_by: [human, object_joint, contact, final_position, rest_position]
caught_by_a: [human, object_joint, contact, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0}
    - {clause: F9, field: metrics.human.root_translation_mm, equals: 900, within: 5}
    - {clause: F9, field: metrics.human.mpjpe_global_mm, equals: 910, within: 30}
    - {clause: F9, field: metrics.human.mpjpe_root_aligned_mm, max: 60}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: human}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: human}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: human}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
