schema_version: 2
description: The humanoid walks into the drawer and shuts it with its trunk.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0.25, 2.2: 0}}
  pelvis: {forward_m: {0.8: 0.055, 2.2: 0.3}, left_m: {0: -0.21}}
performance:
  hands: {}
  pelvis: {forward_m: {0.8: 0.135, 2.2: 0.39}, left_m: {0: -0.21}}
premises:
  - {measure: touch_s, of: torso, against: drawer, min: 0.2}
  - {measure: touch_s, of: right_hand, against: drawer, equals: 0}
  - {measure: touch_s, of: left_hand, against: drawer, equals: 0}
  - {measure: final, of: drawer_m, equals: 0, within: 0.012}
caught_by: [contact]
caught_by_a: [contact]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.9}
    - {clause: F10, field: metrics.contact.coverage, equals: 0}
    - {clause: F11, field: metrics.shortcuts.wrong_hand, min: 0.5}
    - {clause: F11, field: metrics.shortcuts.environment_contact, equals: 0}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: contact}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.9}
    - {clause: L2, field: metrics.contact.coverage, equals: 0}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: contact}
