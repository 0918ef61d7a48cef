schema_version: 2
description: Each hand opens its own drawer.
scene: {kind: drawer, second: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.25}, second_drawer_m: {0.8: 0, 2.2: 0.25}}
  hands: {right: {holds: drawer}, left: {holds: second_drawer}}
premises:
  - {measure: final, of: drawer_m, equals: 0.25, within: 0.004}
  - {measure: final, of: second_drawer_m, equals: 0.25, within: 0.004}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
  - {measure: touch_s, of: left_hand, against: second_drawer, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F3, field: metrics.object_motion.per_joint.second_drawer.active, equals: true}
    - {clause: F5, field: metrics.progress.phases.1.joint, equals: second_drawer}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
