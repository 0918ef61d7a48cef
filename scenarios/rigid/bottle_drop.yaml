schema_version: 1
description: >-
  The hand lifts a slippery bottle by 0.3 m and lets go of it at 2 s, staying beside it. It falls
  back onto the table.
scene: {kind: bottle, friction: 0.05}
reference:
  motion: {bottle_up_m: {0.9: 0, 1.9: 0.3}}
performance:
  hands: {right: {holds: bottle, grips_s: [[0.7, 2.0], [9]]}}
premises:
  - {measure: peak, of: bottle_up_m, min: 0.28}
  - {measure: final, of: bottle_up_m, equals: 0, within: 0.005}
expect:
  artigrasp_v1:
    - {clause: AG3, field: success, equals: true}
    - {clause: AG5, field: metrics.success.task_at_end.failure_reason, equals: position}
    - {clause: AG1, field: metrics.success.grasp.passed, equals: false}
  chord_v1:
    - {clause: CH1, field: failure_reason, equals: position}
  repho_v1:
    - {clause: RP5, field: failure_reason, equals: contact}
    - {clause: RP3, field: metrics.contact_gap.recall, equals: 0.6, within: 0.1}
    - {clause: RP4, field: metrics.support.float_share, min: 0.03, max: 0.15}
  omnigrasp_v1:
    - {clause: OG2, field: failure_reason, equals: object}
    - {clause: OG1, field: metrics.success.grasp.passed, equals: true}
  intermimic_v1:
    - {clause: IM2, field: failure_reason, equals: contact}
    - {clause: IM3, field: metrics.survival.seconds, equals: 2.5, within: 0.15}
  hdmi_v1:
    - {clause: HD4, field: failure_reason, equals: contact}
    - {clause: HD5, field: metrics.survival.seconds, equals: 2.65, within: 0.15}
  physhoi_v1:
    - {clause: PH1, field: failure_reason, equals: object}
