schema_version: 2
description: The drawer has 5 times its usual mass. The arm gives a little, and still opens it.
scene: {kind: drawer, mass: 5}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
premises:
  - {measure: final, of: drawer_m, equals: 0.3, within: 0.008}
  - {measure: touch_s, of: right_hand, against: drawer, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.95}
    - {clause: F7, field: metrics.progress.hold, min: 0.95}
    - {clause: F8, field: metrics.object_motion.active_position_mae, max: 0.008}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.95}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
