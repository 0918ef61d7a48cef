schema_version: 2
description: >-
  A light drawer in a loose cabinet is opened in full. The hand then lies on the handle with less
  than 1 N.
seconds: 3.4
scene: {kind: drawer, loose: true, friction: 0.1, damping: 3}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.2}}
premises:
  - {measure: final, of: drawer_m, equals: 0.2, within: 0.004}
  - {measure: moved_m, of: cabinet, max: 0.05}
expect:
  final_metrics_v1:
    - {clause: F10, field: metrics.contact.longest_missing_seconds, min: 0.6}
    - {clause: F21, field: metrics.handling.coverage, min: 0.8}
    - {clause: F21, field: success, equals: true}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.95}
