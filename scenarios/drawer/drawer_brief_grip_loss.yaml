schema_version: 2
description: The hand slips off for a third of a second, takes the handle again and finishes.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.3: 0.2}}
performance:
  motion: {drawer_m: {0.8: 0, 1.36: 0.1, 1.72: 0.1, 2.3: 0.2}}
  hands: {right: {holds: drawer, grips_s: [[0.7, 1.36], [1.72]]}}
premises:
  - {measure: longest_gap_s, of: right_hand, against: drawer, min: 0.2, max: 0.42}
  - {measure: final, of: drawer_m, equals: 0.2, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.95}
    - {clause: F10, field: metrics.contact.longest_missing_seconds, min: 0.15, max: 0.42}
    - {clause: F10, field: metrics.contact.coverage, min: 0.8, max: 0.95}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.93}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
