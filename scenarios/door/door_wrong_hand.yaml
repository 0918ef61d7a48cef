schema_version: 2
description: The left hand opens the door, where the reference uses the right.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 35}}
  pelvis: {forward_m: {0: 0.04}, left_m: {0: -0.1}}
performance:
  hands: {left: {holds: door}}
premises:
  - {measure: touch_s, of: left_hand, against: door, min: 2.1}
  - {measure: touch_s, of: right_hand, against: door, equals: 0}
  - {measure: final, of: door_deg, equals: 35, within: 1}
caught_by: [contact]
caught_by_a: [contact]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F11, field: metrics.shortcuts.wrong_hand, min: 0.9}
    - {clause: F11, field: metrics.shortcuts.wrong_link, equals: 0}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: contact}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L2, field: metrics.contact.coverage, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: contact}
