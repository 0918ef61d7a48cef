schema_version: 2
description: The drawer opens along the negative direction of its joint.
fps: 50
scene: {kind: drawer, direction: -1}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
premises:
  - {measure: reading, of: drawer_m, equals: -0.3, within: 0.004}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F8, field: metrics.object_motion.directed_displacement, equals: 0.3, within: 0.004}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
