schema_version: 2
description: A ram shuts the door while the humanoid stands by.
scene: {kind: door, driven_by: ram}
reference:
  motion: {door_deg: {0.8: 40, 2.2: 0}}
performance:
  hands: {}
goal: {door_deg: 10}
premises:
  - {measure: touch_s, of: ram, against: door, min: 0.3}
  - {measure: touch_s, of: human, against: door, equals: 0}
  - {measure: final, of: door_deg, equals: 0, within: 2}
caught_by: [contact]
caught_by_a: [contact]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.95}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F11, field: metrics.shortcuts.environment_contact, min: 0.5}
    - {clause: F11, field: metrics.shortcuts.active_drive, equals: false}
    - {clause: F14, field: metrics.success.full_horizon.passed, equals: true}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: contact}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.95}
    - {clause: L2, field: metrics.contact.coverage, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: contact}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO5, field: metrics.success.by_contact.failure_reason, equals: contact}
    - {clause: GO6, field: metrics.success.unassisted.failure_reason, equals: environment}
