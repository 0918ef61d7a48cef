schema_version: 2
description: >-
  A short push with the knuckles, after which the drawer coasts shut. The reference guides it all
  the way.
scene: {kind: drawer, damping: 0.02, friction: 0.02}
reference:
  motion: {drawer_m: {0.8: 0.3, 2.2: 0}}
performance:
  motion: {drawer_m: {0.8: 0.3, 1.3: 0.235}}
  hands: {right: {holds: drawer, short_m: 0.002}}
premises:
  - {measure: touch_s, of: right_hand, against: drawer, min: 0.05, max: 0.4}
  - {measure: final, of: drawer_m, max: 0.03}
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
