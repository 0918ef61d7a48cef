schema_version: 2
description: The hand slips off for a third of a second, takes the handle again and finishes.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.3: 40}}
performance:
  motion: {door_deg: {0.8: 0, 1.36: 20, 1.72: 20, 2.3: 40}}
  hands: {right: {holds: door, grips_s: [[0.7, 1.36], [1.72]]}}
premises:
  - {measure: longest_gap_s, of: right_hand, against: door, min: 0.2, max: 0.42}
  - {measure: final, of: door_deg, equals: 40, within: 1}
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
  hdmi_v1:
    - {clause: HD4, field: success, equals: true}
