schema_version: 1
description: >-
  The right hand lifts a bottle 0.3 m off the table and holds it there.
scene: {kind: bottle}
reference:
  motion: {bottle_up_m: {0.9: 0, 1.9: 0.3}}
substeps:
  - {measure: touch_s, of: right_hand, against: bottle, min: 0.1}
  - {measure: final, of: bottle_up_m, min: 0.2}
premises:
  - {measure: final, of: bottle_up_m, equals: 0.3, within: 0.02}
  - {measure: touch_s, of: right_hand, against: bottle, min: 1.9}
expect:
  artigrasp_v1:
    - {clause: AG3, field: success, equals: true}
    - {clause: AG1, field: metrics.success.grasp.passed, equals: true}
    - {clause: AG2, field: metrics.success.articulation.passed, equals: null}
    - {clause: AG4, field: metrics.base_drift.final_mm, equals: 300, within: 20}
  chord_v1:
    - {clause: CH1, field: success, equals: true}
    - {clause: CH2, field: metrics.survival.ratio, equals: 1}
  dexmachina_v1:
    - {clause: DX1, field: metrics.link_tracking.add_mm, max: 20}
    - {clause: DX2, field: metrics.sweep.auc, min: 0.9}
    - {clause: DX3, field: metrics.task_reward.mean, min: 0.75}
  repho_v1:
    - {clause: RP1, field: success, equals: true}
    - {clause: RP2, field: metrics.survival.longest_share, equals: 1}
    - {clause: RP3, field: metrics.contact_gap.recall, min: 0.95}
    - {clause: RP4, field: metrics.support.float_share, max: 0.02}
  omnigrasp_v1:
    - {clause: OG2, field: success, equals: true}
    - {clause: OG1, field: metrics.success.grasp.passed, equals: true}
    - {clause: OG3, field: metrics.within.share, equals: 1}
  devi_v1:
    - {clause: DV1, field: success, equals: true}
    - {clause: DV2, field: metrics.body_groups.hand_mpjpe_mm, max: 20}
  physhoi_v1:
    - {clause: PH2, field: metrics.survival.good_share, min: 0.85}
  intermimic_v1:
    - {clause: IM1, field: success, equals: true}
    - {clause: IM3, field: metrics.survival.seconds, equals: 3}
  hdmi_v1:
    - {clause: HD3, field: success, equals: true}
  vlm_rmd_v1:
    - {clause: VR1, field: success, equals: true}
    - {clause: VR1, field: metrics.substeps.ratio, equals: 1}
  coda_diagnostics_v1:
    - {clause: CD3, field: metrics.feet.skating_share, equals: 0}
  openhoi_diagnostics_v1:
    - {clause: OH2, field: metrics.object_tracking.final_position_mm, max: 25}
    - {clause: OH1, field: metrics.body_groups.hand_mpjpe_mm, max: 20}
refused: {dragmesh2_v1: DM1}
