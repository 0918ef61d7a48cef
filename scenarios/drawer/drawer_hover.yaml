schema_version: 2
description: >-
  The knuckles stop 5 mm short of the handle: near enough for a distance test, with no force.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
performance:
  motion: {drawer_m: {0: 0}}
  hands: {right: {holds: drawer, short_m: 0.005}}
premises:
  - {measure: travel, of: drawer_m, max: 0.001}
  - {measure: touch_s, of: human, against: drawer, equals: 0}
  - {measure: nearest_m, of: right_hand, against: drawer, equals: 0.005, within: 0.003}
caught_by: [object_joint, contact, final_position, rest_position]
caught_by_a: [object_joint, contact, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0, within: 0.005}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0, within: 0.005}
    - {clause: L2, field: metrics.contact.coverage, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
