schema_version: 2
description: >-
  The door is opened as it should be. The humanoid then backs away by 1.2 m, while the reference
  stays.
seconds: 4.4
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 1.7: 40}}
  hands: {right: {holds: door, grips_s: [[0.7, 1.8]]}}
performance:
  pelvis: {forward_m: {2.4: 0, 3.4: -1.2}}
premises:
  - {measure: off_reference_m, of: pelvis, equals: 1.2, within: 0.05}
  - {measure: final, of: door_deg, equals: 40, within: 2}
caught_by: [human]
caught_by_a: [human]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.95}
    - {clause: F9, field: metrics.human.mpjpe_global_mm, equals: 411, within: 20}
    - {clause: F9, field: metrics.human.root_translation_mm, equals: 411, within: 15}
    - {clause: F9, field: metrics.human.mpjpe_root_aligned_mm, max: 30}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: human}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: human}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: human}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.95}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: human}
  hdmi_v1:
    - {clause: HD1, field: failure_reason, equals: robot_position}
  intermimic_v1:
    - {clause: IM1, field: failure_reason, equals: human}
  repho_v1:
    - {clause: RP1, field: failure_reason, equals: human}
  physhoi_v1:
    - {clause: PH1, field: failure_reason, equals: human}
  devi_v1:
    - {clause: DV1, field: failure_reason, equals: human}
