schema_version: 2
description: >-
  A short push with the knuckles, after which the door coasts shut. The reference guides it all
  the way.
scene: {kind: door, damping: 0.02, friction: 0.02}
reference:
  motion: {door_deg: {0.8: 50, 2.2: 0}}
performance:
  motion: {door_deg: {0.8: 50, 1.3: 39}}
  hands: {right: {holds: door, short_m: 0.002}}
goal: {door_deg: 10}
premises:
  - {measure: touch_s, of: right_hand, against: door, min: 0.05, max: 0.4}
  - {measure: final, of: door_deg, max: 5}
caught_by: [contact]
caught_by_a: [contact]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.85}
    - {clause: F10, field: metrics.contact.coverage, min: 0.02, max: 0.25}
    - {clause: F10, field: metrics.contact.longest_missing_seconds, min: 1.5}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: contact}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.8}
    - {clause: L2, field: metrics.contact.coverage, min: 0.02, max: 0.25}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: contact}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO5, field: metrics.success.by_contact.failure_reason, equals: contact}
    - {clause: GO6, field: metrics.success.unassisted.passed, equals: true}
