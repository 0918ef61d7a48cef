schema_version: 1
description: >-
  The neck slips 0.22 m through the hook, so the bottle rises by 0.08 m of 0.3 m.
scene: {kind: bottle, slack_m: 0.22}
reference:
  motion: {bottle_up_m: {0.9: 0, 1.9: 0.3}}
substeps:
  - {measure: touch_s, of: right_hand, against: bottle, min: 0.1}
  - {measure: final, of: bottle_up_m, min: 0.2}
premises:
  - {measure: final, of: bottle_up_m, equals: 0.08, within: 0.015}
expect:
  artigrasp_v1:
    - {clause: AG1, field: metrics.success.grasp.passed, equals: false}
  chord_v1:
    - {clause: CH1, field: failure_reason, equals: position}
    - {clause: CH2, field: metrics.survival.ratio, equals: 0.47, within: 0.04}
  omnigrasp_v1:
    - {clause: OG2, field: success, equals: true}
    - {clause: OG3, field: metrics.within.share, equals: 0.45, within: 0.04}
  physhoi_v1:
    - {clause: PH1, field: failure_reason, equals: object}
  devi_v1:
    - {clause: DV1, field: success, equals: true}
  vlm_rmd_v1:
    - {clause: VR1, field: failure_reason, equals: substeps}
    - {clause: VR1, field: metrics.substeps.ratio, equals: 0.5}
