schema_version: 2
description: >-
  The reference uses the left hand. The right hand does the work while the left presses the second
  door, which satisfies a proxy for contact.
scene: {kind: door, second: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 35}}
  hands: {left: {holds: door}}
  pelvis: {forward_m: {0: 0.06}, left_m: {0: -0.08}}
performance:
  hands: {right: {holds: door}, left: {holds: second_door}}
premises:
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
  - {measure: touch_s, of: left_hand, against: door, equals: 0}
  - {measure: touch_s, of: left_hand, against: second_door, min: 2.1}
  - {measure: final, of: door_deg, equals: 35, within: 1}
caught_by: [contact]
caught_by_a: [contact]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F11, field: metrics.shortcuts.wrong_hand, min: 0.9}
    - {clause: F11, field: metrics.shortcuts.wrong_link, min: 0.9}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: contact}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L2, field: metrics.contact.coverage, min: 0.9}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
