schema_version: 2
description: A motor opens the drawer while the humanoid stands by.
scene: {kind: drawer, driven_by: motor}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.2}}
performance:
  hands: {}
premises:
  - {measure: motor_force, of: drawer_m, min: 0.3}
  - {measure: touch_s, of: human, against: drawer, equals: 0}
  - {measure: final, of: drawer_m, equals: 0.2, within: 0.004}
caught_by: [contact, motor]
caught_by_a: [contact, motor]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F11, field: metrics.shortcuts.active_drive, equals: true}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F14, field: metrics.success.full_horizon.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: contact}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: contact}
