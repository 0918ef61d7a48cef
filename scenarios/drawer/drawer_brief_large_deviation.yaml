schema_version: 2
description: >-
  After the opening, the humanoid steps back by 0.7 m for about a second and returns. Its mean
  error stays under 0.2 m.
seconds: 5
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 1.7: 0.15}}
  hands: {right: {holds: drawer, grips_s: [[0.7, 1.8]]}}
performance:
  pelvis: {forward_m: {2.6: 0, 3.2: -0.7, 3.7: -0.7, 4.3: 0}}
premises:
  - {measure: off_reference_m, of: pelvis, equals: 0.7, within: 0.04}
  - {measure: final, of: drawer_m, equals: 0.15, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F9, field: metrics.human.mpjpe_global_mm, equals: 155, within: 15}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: human}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: human}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
