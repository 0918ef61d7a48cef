schema_version: 2
description: >-
  The task is done, but the left hand also pulls the second drawer by 8 cm. That is reported as
  drift, and fails no gate.
scene: {kind: drawer, second: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.25}}
performance:
  motion: {second_drawer_m: {0.8: 0, 2.2: 0.08}}
  hands: {right: {holds: drawer}, left: {holds: second_drawer}}
premises:
  - {measure: final, of: drawer_m, equals: 0.25, within: 0.004}
  - {measure: final, of: second_drawer_m, equals: 0.08, within: 0.004}
  - {measure: touch_s, of: left_hand, against: second_drawer, min: 2}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F11, field: metrics.shortcuts.wrong_link, equals: 0}
    - {clause: F3, field: metrics.object_motion.per_joint.second_drawer.active, equals: false}
    - {clause: F8, field: metrics.object_motion.per_joint.second_drawer.drift, equals: 0.08, within: 0.004}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
