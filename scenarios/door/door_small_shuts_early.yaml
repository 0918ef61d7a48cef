schema_version: 2
description: >-
  The reference holds the door open by 15° for 1.6 s, and then shuts it. The hand shuts it at once,
  and so ends in the right place.
seconds: 4.6
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 15, 3.8: 15, 4.4: 0}}
performance:
  motion: {door_deg: {0.8: 0, 2.2: 15, 2.7: 0}}
premises:
  - {measure: peak, of: door_deg, equals: 15, within: 1}
  - {measure: final, of: door_deg, until_s: 2.8, max: 1}
caught_by: [rest_position]
caught_by_a: []
expect:
  final_metrics_v1:
    - {clause: F16, field: metrics.endpoints.final_error, max: 0.1}
    - {clause: F17, field: failure_reason, equals: rest_position}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
