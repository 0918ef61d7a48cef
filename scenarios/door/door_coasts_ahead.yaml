schema_version: 2
description: >-
  The knuckles push a light door for the first half of the way. It coasts shut ahead of the hand.
scene: {kind: door, damping: 0.1, friction: 0.02}
reference:
  motion: {door_deg: {0.8: 50, 2.4: 0}}
performance:
  hands: {right: {holds: door, short_m: 0.002}}
premises:
  - {measure: touch_s, of: right_hand, against: door, min: 0.3, max: 1}
  - {measure: final, of: door_deg, max: 3}
expect:
  final_metrics_v1:
    - {clause: F10, field: metrics.contact.longest_missing_seconds, min: 0.6}
    - {clause: F21, field: metrics.handling.coverage, min: 0.3, max: 0.7}
    - {clause: F21, field: metrics.handling.longest_stall_seconds, max: 0.2}
    - {clause: F21, field: success, equals: true}
  legacy_contact_actuation_v1:
    - {clause: L3, field: failure_reason, equals: contact}
