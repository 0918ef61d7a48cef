schema_version: 2
description: The hand pulls the lever without turning it, so the latch keeps the door shut.
seconds: 3.6
scene: {kind: door, handle: lever}
reference:
  motion: {handle_deg: {0.8: 0, 1.4: 25}, door_deg: {1.5: 0, 2.7: 45}}
  active: [door_deg]
performance:
  motion: {handle_deg: {0: 0}, door_deg: {1.5: 0, 2.7: 5}}
premises:
  - {measure: peak, of: door_deg, max: 1.5}
  - {measure: touch_s, of: right_hand, against: handle, min: 1.5}
caught_by: [object_joint, final_position, rest_position]
caught_by_a: [object_joint, final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, max: 0.05}
    - {clause: F22, field: metrics.handling.coverage, min: 0.6}
    - {clause: F13, field: failure_reason, equals: object_joint}
refused:
  legacy_contact_actuation_v1: F10
