schema_version: 1
description: >-
  The humanoid lifts the bottle but walks only 0.1 m of the 0.4 m, so both end 0.3 m from the
  reference.
scene: {kind: bottle}
reference:
  motion:
    bottle_up_m: {0.9: 0, 1.7: 0.2}
    bottle_left_m: {1.4: 0, 2.6: 0.4}
  pelvis: {left_m: {1.4: 0, 2.6: 0.4}}
performance:
  motion: {bottle_left_m: {1.4: 0, 2.6: 0.1}}
  pelvis: {left_m: {1.4: 0, 2.6: 0.1}}
substeps:
  - {measure: touch_s, of: right_hand, against: bottle, min: 0.1}
  - {measure: final, of: bottle_up_m, min: 0.12}
premises:
  - {measure: final, of: bottle_up_m, equals: 0.2, within: 0.02}
  - {measure: off_reference_m, of: pelvis, equals: 0.3, within: 0.02}
expect:
  artigrasp_v1:
    - {clause: AG3, field: failure_reason, equals: position}
    - {clause: AG1, field: metrics.success.grasp.passed, equals: true}
  chord_v1:
    - {clause: CH1, field: failure_reason, equals: position}
  repho_v1:
    - {clause: RP1, field: success, equals: true}
  omnigrasp_v1:
    - {clause: OG2, field: failure_reason, equals: object}
  devi_v1:
    - {clause: DV1, field: success, equals: true}
  physhoi_v1:
    - {clause: PH1, field: failure_reason, equals: object}
    - {clause: PH2, field: metrics.survival.good_share, min: 0.5, max: 0.7}
  intermimic_v1:
    - {clause: IM1, field: success, equals: true}
  hdmi_v1:
    - {clause: HD1, field: success, equals: true}
  vlm_rmd_v1:
    - {clause: VR2, field: failure_reason, equals: root}
  openhoi_diagnostics_v1:
    - {clause: OH2, field: metrics.object_tracking.final_position_mm, equals: 300, within: 30}
