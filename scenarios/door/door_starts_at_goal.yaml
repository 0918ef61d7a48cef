schema_version: 2
description: The door is open by 60° from the start, and the hand only holds it there.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  motion: {door_deg: {0: 60}}
premises:
  - {measure: final, of: door_deg, equals: 60, within: 3}
  - {measure: travel, of: door_deg, max: 3}
caught_by: [object_joint, head_start]
caught_by_a: [object_joint, head_start]
expect:
  final_metrics_v1:
    - {clause: F7, field: metrics.progress.hold, min: 0.9}
    - {clause: F18, field: metrics.endpoints.head_start, equals: 1, within: 0.01}
    - {clause: F18, field: metrics.success.outcome.passed, equals: false}
    - {clause: F18, field: metrics.success.contact_qualified.passed, equals: false}
    - {clause: F15, field: success, equals: false}
  legacy_contact_actuation_v1:
    - {clause: L3, field: success, equals: true}
