schema_version: 2
description: The right hand opens the second drawer and leaves the target shut.
scene: {kind: drawer, second: drawer, width_m: 0.3}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.2}}
  pelvis: {forward_m: {0: 0.06}, left_m: {0: 0.1}}
performance:
  motion: {drawer_m: {0: 0}, second_drawer_m: {0.8: 0, 2.2: 0.2}}
  hands: {right: {holds: second_drawer}}
premises:
  - {measure: travel, of: drawer_m, max: 0.001}
  - {measure: touch_s, of: human, against: drawer, equals: 0}
  - {measure: touch_s, of: right_hand, against: second_drawer, min: 2.1}
  - {measure: final, of: second_drawer_m, equals: 0.2, within: 0.004}
caught_by: [object_joint, contact, final_position, rest_position]
caught_by_a: [object_joint, contact, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0, within: 0.005}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F11, field: metrics.shortcuts.wrong_link, min: 0.9}
    - {clause: F11, field: metrics.shortcuts.wrong_hand, equals: 0}
    - {clause: F8, field: metrics.object_motion.per_joint.second_drawer.drift, equals: 0.2, within: 0.004}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0, within: 0.005}
    - {clause: L2, field: metrics.contact.coverage, min: 0.9}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
