schema_version: 2
description: >-
  A spring shuts the door after an opening of 15°. The error never reaches Success B's 0.3 rad.
seconds: 4
scene: {kind: door, spring: 3, friction: 0.1}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 15}}
  hands: {right: {holds: door, grips_s: [[0.7, 2.4]]}}
premises:
  - {measure: peak, of: door_deg, equals: 15, within: 1}
  - {measure: final, of: door_deg, max: 2}
caught_by: [final_position, rest_position]
caught_by_a: [final_position]
expect:
  final_metrics_v1:
    - {clause: F7, field: metrics.progress.hold, max: 0.15}
    - {clause: F16, field: metrics.endpoints.final_error, min: 0.85}
    - {clause: F16, field: failure_reason, equals: final_position}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
