schema_version: 2
description: The hand stops at 14° of 23°, which is within every limit in radians.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 23}}
performance:
  motion: {door_deg: {0.8: 0, 2.2: 14}}
premises:
  - {measure: final, of: door_deg, equals: 14, within: 1}
caught_by: [final_position]
caught_by_a: [final_position]
expect:
  final_metrics_v1:
    - {clause: F16, field: metrics.endpoints.final_error, equals: 0.39, within: 0.05}
    - {clause: F24, field: metrics.arrival.reached, equals: false}
    - {clause: F16, field: failure_reason, equals: final_position}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
