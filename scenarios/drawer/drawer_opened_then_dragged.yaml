schema_version: 2
description: The drawer is opened to its stop, and the cabinet then follows it for 35 cm.
seconds: 5
scene: {kind: drawer, loose: true}
reference:
  motion: {drawer_m: {0.8: 0.3, 1.4: 0.4}}
  pelvis: {forward_m: {1.4: -0.3, 3: -0.42}}
performance:
  motion: {drawer_m: {0.8: 0.3, 1.4: 0.4, 3.4: 0.75}}
  pelvis: {forward_m: {1.4: -0.3, 3.4: -0.62}}
premises:
  - {measure: final, of: drawer_m, equals: 0.4, within: 0.02}
  - {measure: moved_m, of: cabinet, equals: 0.35, within: 0.04}
caught_by: [object_root]
caught_by_a: [object_root]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.95}
    - {clause: F9, field: metrics.object_root.translation_mm, equals: 182, within: 20}
    - {clause: F20, field: metrics.success.success_a.failure_reason, equals: object_root}
    - {clause: F20, field: metrics.success.success_b.failure_reason, equals: object_root}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_root}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.93}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: object_root}
