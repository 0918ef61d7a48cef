schema_version: 2
description: >-
  The humanoid stands 0.27 m to the side of its reference throughout: over Success A's mean, under
  Success B's limit.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 35}}
  pelvis: {forward_m: {0: 0.06}, left_m: {0: 0.15}}
performance:
  pelvis: {forward_m: {0: 0.06}, left_m: {0: -0.12}}
premises:
  - {measure: off_reference_m, of: pelvis, equals: 0.27, within: 0.01}
  - {measure: final, of: door_deg, equals: 35, within: 1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F9, field: metrics.human.root_translation_mm, equals: 270, within: 5}
    - {clause: F9, field: metrics.human.mpjpe_global_mm, min: 220, max: 280}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: human}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
  hdmi_v1:
    - {clause: HD1, field: success, equals: true}
  repho_v1:
    - {clause: RP1, field: success, equals: true}
  devi_v1:
    - {clause: DV1, field: failure_reason, equals: human}
