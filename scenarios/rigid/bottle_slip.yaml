schema_version: 1
description: >-
  The neck slips 0.08 m through the hook before its lip is caught, so the bottle rises by 0.22 m
  of 0.3 m.
scene: {kind: bottle, slack_m: 0.08}
reference:
  motion: {bottle_up_m: {0.9: 0, 1.9: 0.3}}
premises:
  - {measure: final, of: bottle_up_m, equals: 0.22, within: 0.02}
expect:
  artigrasp_v1:
    - {clause: AG3, field: failure_reason, equals: position}
    - {clause: AG1, field: metrics.success.grasp.passed, equals: true}
  chord_v1:
    - {clause: CH1, field: success, equals: true}
  omnigrasp_v1:
    - {clause: OG2, field: success, equals: true}
    - {clause: OG3, field: metrics.within.share, equals: 1}
  dexmachina_v1:
    - {clause: DX2, field: metrics.sweep.auc, min: 0.4, max: 0.65}
  openhoi_diagnostics_v1:
    - {clause: OH2, field: metrics.object_tracking.final_position_mm, equals: 80, within: 20}
