schema_version: 2
description: >-
  One hand opens a door and the other a drawer. Radians and metres cannot share a mean, so the
  rollout is refused.
scene: {kind: door, second: drawer}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 35}, second_drawer_m: {0.8: 0, 2.2: 0.2}}
  hands: {right: {holds: door}, left: {holds: second_drawer}}
goal: {door_deg: 30, second_drawer_m: 0.15}
premises:
  - {measure: final, of: door_deg, equals: 35, within: 1}
  - {measure: final, of: second_drawer_m, equals: 0.2, within: 0.004}
refused:
  final_metrics_v1: F3
  legacy_contact_actuation_v1: F3
expect:
  goal_outcome_v1:
    - {clause: GO2, field: metrics.success.at_end.passed, equals: true}
    - {clause: GO2, field: metrics.goal.motion_type, equals: null}
