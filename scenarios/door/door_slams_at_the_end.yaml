schema_version: 2
description: >-
  The hand lets go 0.32 s before the end, and a spring slams the door. Most of the hold window still
  sees it open.
seconds: 3.2
scene: {kind: door, spring: 6, friction: 0.1, damping: 0.3}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
  hands: {right: {holds: door, grips_s: [[0.7, 2.88]]}}
goal: {door_deg: 50}
premises:
  - {measure: final, of: door_deg, until_s: 2.8, equals: 60, within: 4}
  - {measure: final, of: door_deg, max: 30}
caught_by: [final_position]
caught_by_a: [final_position]
expect:
  final_metrics_v1:
    - {clause: F7, field: metrics.progress.hold, min: 0.8}
    - {clause: F16, field: metrics.endpoints.final_shortfall, min: 0.5}
    - {clause: F16, field: metrics.success.outcome.passed, equals: false}
    - {clause: F16, field: metrics.success.full_horizon.passed, equals: false}
    - {clause: F16, field: metrics.success.contact_qualified.passed, equals: false}
    - {clause: F16, field: failure_reason, equals: final_position}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
  goal_outcome_v1:
    - {clause: GO2, field: metrics.success.reached.passed, equals: true}
    - {clause: GO3, field: metrics.success.at_end.failure_reason, equals: fell_back}
