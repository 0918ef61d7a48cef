schema_version: 2
description: The hand is off the handle for 0.9 s of the 3.3 s that need it, and still finishes.
seconds: 4
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 3.2: 0.16}}
performance:
  motion: {drawer_m: {0.8: 0, 1.56: 0.08, 2.48: 0.08, 3.2: 0.16}}
  hands: {right: {holds: drawer, grips_s: [[0.7, 1.56], [2.48]]}}
premises:
  - {measure: longest_gap_s, of: right_hand, against: drawer, equals: 0.88, within: 0.12}
  - {measure: final, of: drawer_m, equals: 0.16, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.93}
    - {clause: F10, field: metrics.contact.longest_missing_seconds, equals: 0.86, within: 0.12}
    - {clause: F10, field: metrics.contact.coverage, equals: 0.74, within: 0.05}
    - {clause: F10, field: metrics.contact.movement_coverage, equals: 0.6, within: 0.07}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F21, field: metrics.success.success_b.failure_reason, equals: contact}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: contact}
  legacy_contact_actuation_v1:
    - {clause: L2, field: metrics.contact.coverage, equals: 0.74, within: 0.05}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
