schema_version: 2
description: An actuator damps the drawer while the hand opens and closes it. That is no help.
seconds: 4
scene: {kind: drawer, driven_by: damper}
reference:
  motion: {drawer_m: {0.8: 0, 2: 0.25, 2.4: 0.25, 3.6: 0}}
goal: {drawer_m: 0.2}
premises:
  - {measure: motor_force, of: drawer_m, min: 1}
  - {measure: peak, of: drawer_m, equals: 0.25, within: 0.006}
expect:
  final_metrics_v1:
    - {clause: F11, field: metrics.shortcuts.active_drive, equals: true}
    - {clause: F19, field: metrics.motor.help_share, max: 0.05}
    - {clause: F19, field: success, equals: true}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
  goal_outcome_v1:
    - {clause: GO3, field: metrics.success.at_end.failure_reason, equals: fell_back}
    - {clause: GO6, field: metrics.goal_causes.motor_share, equals: 0}
