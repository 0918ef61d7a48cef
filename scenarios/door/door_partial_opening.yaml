schema_version: 2
description: The hand stops at 24° of 60°.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  motion: {door_deg: {0.8: 0, 2.2: 24}}
goal: {door_deg: 48}
premises:
  - {measure: final, of: door_deg, equals: 24, within: 1}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.4, within: 0.02}
    - {clause: F7, field: metrics.progress.hold, equals: 0.4, within: 0.02}
    - {clause: F8, field: metrics.object_motion.endpoint_error, equals: 0.628, within: 0.017}
    - {clause: F8, field: metrics.object_motion.active_position_mae, equals: 0.314, within: 0.017}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 0.6, within: 0.02}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.4, within: 0.02}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
  artigrasp_v1:
    - {clause: AG3, field: failure_reason, equals: articulation}
    - {clause: AG2, field: metrics.success.articulation.passed, equals: true}
  dragmesh2_v1:
    - {clause: DM1, field: failure_reason, equals: progress}
    - {clause: DM2, field: metrics.stroke.progress, equals: 0.4, within: 0.04}
  hdmi_v1:
    - {clause: HD3, field: success, equals: true}
  goal_outcome_v1:
    - {clause: GO2, field: metrics.success.reached.failure_reason, equals: not_reached}
    - {clause: GO7, field: metrics.goal.progress, equals: 0.5, within: 0.03}
