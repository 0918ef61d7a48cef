schema_version: 2
description: >-
  The right hand pulls the door open by 60° and holds it there. The positive contact replay.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
goal: {door_deg: 50}
premises:
  - {measure: final, of: door_deg, equals: 60, within: 1}
  - {measure: touch_s, of: right_hand, against: door, min: 2.1}
  - {measure: motor_force, of: door_deg, equals: 0}
expect:
  final_metrics_v1:
    - {clause: F1, field: metrics.completion.termination, equals: completed}
    - {clause: F1, field: metrics.completion.valid_frames, equals: 76}
    - {clause: F3, field: metrics.object_motion.motion_type, equals: revolute}
    - {clause: F8, field: metrics.object_motion.position_unit, equals: rad}
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F10, field: metrics.contact.coverage, min: 0.9}
    - {clause: F6, field: metrics.progress.idle_baseline, equals: 0}
    - {clause: F8, field: metrics.object_motion.displacement, equals: 1.047, within: 0.017}
    - {clause: F8, field: metrics.object_motion.active_position_mae, max: 0.017}
    - {clause: F8, field: metrics.object_motion.idle_ratio, max: 0.05}
    - {clause: F9, field: metrics.human.mpjpe_global_mm, max: 10}
    - {clause: F10, field: metrics.contact.required_frames, equals: 58}
    - {clause: F11, field: metrics.shortcuts.wrong_hand, equals: 0}
    - {clause: F11, field: metrics.shortcuts.environment_contact, equals: 0}
    - {clause: F11, field: metrics.shortcuts.active_drive, equals: false}
    - {clause: F14, field: metrics.success.full_horizon.passed, equals: true}
    - {clause: F14, field: metrics.success.contact_qualified.passed, equals: true}
    - {clause: F4, field: metrics.progress.phases.0.start, equals: 21, within: 1}
    - {clause: F4, field: metrics.progress.phases.0.end, equals: 54, within: 1}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L2, field: metrics.contact.coverage, min: 0.9}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
  artigrasp_v1:
    - {clause: AG3, field: success, equals: true}
    - {clause: AG2, field: metrics.success.articulation.passed, equals: true}
  dragmesh2_v1:
    - {clause: DM1, field: success, equals: true}
    - {clause: DM2, field: metrics.stroke.progress, min: 0.5, max: 0.55}
    - {clause: DM4, field: metrics.detachment.detached, equals: false}
  dexmachina_v1:
    - {clause: DX2, field: metrics.sweep.auc, min: 0.95}
  hdmi_v1:
    - {clause: HD4, field: success, equals: true}
  intermimic_v1:
    - {clause: IM2, field: success, equals: true}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO4, field: metrics.success.held.passed, equals: true}
    - {clause: GO5, field: metrics.success.by_contact.passed, equals: true}
    - {clause: GO6, field: metrics.success.unassisted.passed, equals: true}
    - {clause: GO7, field: metrics.goal.time_to_goal_seconds, equals: 1.8, within: 0.1}
