schema_version: 2
description: >-
  The reference crouches by 0.4 m to a low drawer, and so does the humanoid. A fall is measured
  from the reference, not from the standing height.
scene: {kind: drawer, handle_height_m: 0.8}
reference:
  motion: {drawer_m: {1.3: 0, 2.4: 0.15}}
  hands: {right: {holds: drawer, grips_s: [[1.2]]}}
  pelvis: {up_m: {0: 0, 0.9: -0.4}, left_m: {0: -0.05}, forward_m: {0: -0.02}}
premises:
  - {measure: lowest_m, of: pelvis, equals: 0.52, within: 0.02}
  - {measure: final, of: drawer_m, equals: 0.15, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: completed}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F9, field: metrics.human.root_translation_mm, max: 15}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
