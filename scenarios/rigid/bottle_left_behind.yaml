schema_version: 1
description: >-
  The humanoid walks 0.8 m to its left as it should, but its hand passes through the bottle, which
  stays on the table.
scene: {kind: bottle}
reference:
  motion:
    bottle_up_m: {0.9: 0, 1.7: 0.2}
    bottle_left_m: {1.0: 0, 2.2: 0.8}
  pelvis: {left_m: {1.0: 0, 2.2: 0.8}}
performance: {collisions: false}
premises:
  - {measure: moved_m, of: bottle, max: 0.005}
  - {measure: moved_m, of: pelvis, equals: 0.8, within: 0.03}
expect:
  repho_v1:
    - {clause: RP1, field: failure_reason, equals: object}
    - {clause: RP2, field: metrics.survival.longest_share, equals: 0.35, within: 0.04}
  devi_v1:
    - {clause: DV1, field: failure_reason, equals: object}
  intermimic_v1:
    - {clause: IM1, field: failure_reason, equals: object}
  hdmi_v1:
    - {clause: HD3, field: failure_reason, equals: object_position}
  omnigrasp_v1:
    - {clause: OG1, field: metrics.success.grasp.passed, equals: false}
  dexmachina_v1:
    - {clause: DX2, field: metrics.sweep.auc, equals: 0.37, within: 0.04}
