schema_version: 2
description: >-
  The reference also rests its left hand on the second door, and the performance does not. Only
  target links need contact.
scene: {kind: door, second: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 35}}
  hands: {right: {holds: door}, left: {holds: second_door}}
performance:
  hands: {right: {holds: door}}
premises:
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
  - {measure: touch_s, of: human, against: second_door, equals: 0}
  - {measure: final, of: door_deg, equals: 35, within: 1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L2, field: metrics.contact.coverage, min: 0.9}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
