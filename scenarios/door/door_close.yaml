schema_version: 2
description: The right hand pushes the door shut from 60°.
fps: 30
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 60, 2.2: 0}}
goal: {door_deg: 5}
premises:
  - {measure: peak, of: door_deg, equals: 60, within: 1}
  - {measure: final, of: door_deg, equals: 0, within: 1}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F8, field: metrics.object_motion.directed_displacement, equals: 1.047, within: 0.017}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
  dragmesh2_v1:
    - {clause: DM1, field: success, equals: true}
    - {clause: DM2, field: metrics.stroke.progress, min: 0.5, max: 0.55}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO1, field: metrics.goal.progress, equals: 1}
refused: {vlm_rmd_v1: VR1}
