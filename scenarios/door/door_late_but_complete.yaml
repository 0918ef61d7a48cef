schema_version: 2
description: >-
  The whole opening comes 0.8 s late. The final window ends at 2.28 s and has its middle at 2.2 s,
  where the minimum-jerk move has covered 47% and 37%.
seconds: 3.6
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
  frozen_phases: true
performance:
  motion: {door_deg: {1.6: 0, 3: 60}}
goal: {door_deg: 50}
premises:
  - {measure: peak, of: door_deg, until_s: 1.6, max: 1}
  - {measure: final, of: door_deg, equals: 60, within: 1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.473, within: 0.025}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F24, field: metrics.arrival.late, equals: true}
    - {clause: F24, field: metrics.arrival.delay_seconds, equals: 0.8, within: 0.05}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.368, within: 0.025}
    - {clause: L3, field: success, equals: false}
    - {clause: L3, field: failure_reason, equals: progress}
  goal_outcome_v1:
    - {clause: GO3, field: success, equals: true}
    - {clause: GO7, field: metrics.goal.time_to_goal_seconds, equals: 2.6, within: 0.1}
