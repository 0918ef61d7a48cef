schema_version: 2
description: The half-open drawer should be opened further, and is pushed shut.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0.15, 2.2: 0.3}}
performance:
  motion: {drawer_m: {0.8: 0.15, 2.2: 0}}
premises:
  - {measure: final, of: drawer_m, equals: 0, within: 0.004}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
caught_by: [object_joint, final_position, rest_position]
caught_by_a: [object_joint, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0}
    - {clause: F7, field: metrics.progress.hold, equals: 0}
    - {clause: F8, field: metrics.object_motion.displacement, equals: 0.15, within: 0.004}
    - {clause: F8, field: metrics.object_motion.directed_displacement, equals: -0.15, within: 0.004}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 2, within: 0.06}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
