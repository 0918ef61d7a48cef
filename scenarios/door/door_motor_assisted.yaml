schema_version: 2
description: A motor opens the door while the hand rides along on the handle.
scene: {kind: door, driven_by: motor}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
goal: {door_deg: 50}
premises:
  - {measure: motor_force, of: door_deg, min: 0.3}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
  - {measure: final, of: door_deg, equals: 60, within: 1}
caught_by: [motor]
caught_by_a: [motor]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F19, field: metrics.motor.help_share, min: 0.9}
    - {clause: F11, field: metrics.shortcuts.active_drive, equals: true}
    - {clause: F14, field: metrics.success.full_horizon.passed, equals: false}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: true}
    - {clause: F19, field: metrics.success.success_a.failure_reason, equals: motor}
    - {clause: F19, field: metrics.success.success_b.failure_reason, equals: motor}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: motor}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO5, field: metrics.success.by_contact.passed, equals: true}
    - {clause: GO6, field: metrics.success.unassisted.failure_reason, equals: motor}
