schema_version: 2
description: >-
  One hand opens a door and the other a drawer. Radians and metres cannot share a mean, so the
  rollout is refused.
scene: {kind: drawer, second: door}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.2}, second_door_deg: {0.8: 0, 2.2: 35}}
  hands: {right: {holds: drawer}, left: {holds: second_door}}
premises:
  - {measure: final, of: drawer_m, equals: 0.2, within: 0.004}
  - {measure: final, of: second_door_deg, equals: 35, within: 1}
refused:
  final_metrics_v1: F3
  legacy_contact_actuation_v1: F3
