schema_version: 2
description: The reference closes the drawer by its fixed handle. The knuckles push the front.
scene: {kind: drawer, handle: fixed}
reference:
  motion: {drawer_m: {0.8: 0.2, 2.2: 0}}
performance:
  hands: {right: {holds: drawer, short_m: 0}}
premises:
  - {measure: touch_s, of: right_hand, against: handle, equals: 0}
  - {measure: touch_s, of: right_hand, against: drawer, min: 0.8}
  - {measure: final, of: drawer_m, max: 0.01}
caught_by: [contact]
caught_by_a: [contact]
expect:
  final_metrics_v1:
    - {clause: F22, field: metrics.contact.required_frames, equals: 58}
    - {clause: F22, field: metrics.contact.coverage, equals: 0}
    - {clause: F22, field: failure_reason, equals: contact}
refused:
  legacy_contact_actuation_v1: F10
