schema_version: 1
description: >-
  The humanoid lifts a bottle by 0.2 m and carries it 0.4 m to its left, shuffling its feet.
scene: {kind: bottle}
reference:
  motion:
    bottle_up_m: {0.9: 0, 1.7: 0.2}
    bottle_left_m: {1.4: 0, 2.6: 0.4}
  pelvis: {left_m: {1.4: 0, 2.6: 0.4}}
substeps:
  - {measure: touch_s, of: right_hand, against: bottle, min: 0.1}
  - {measure: final, of: bottle_up_m, min: 0.12}
  - {measure: final, of: bottle_left_m, min: 0.3}
premises:
  - {measure: final, of: bottle_up_m, equals: 0.2, within: 0.02}
  - {measure: final, of: bottle_left_m, equals: 0.4, within: 0.03}
expect:
  chord_v1:
    - {clause: CH1, field: success, equals: true}
  repho_v1:
    - {clause: RP1, field: success, equals: true}
  omnigrasp_v1:
    - {clause: OG2, field: success, equals: true}
    - {clause: OG1, field: metrics.success.grasp.passed, equals: true}
  devi_v1:
    - {clause: DV1, field: success, equals: true}
  intermimic_v1:
    - {clause: IM1, field: success, equals: true}
  hdmi_v1:
    - {clause: HD1, field: success, equals: true}
  vlm_rmd_v1:
    - {clause: VR2, field: success, equals: true}
  coda_diagnostics_v1:
    - {clause: CD3, field: metrics.feet.skating_share, min: 0.05, max: 0.4}
