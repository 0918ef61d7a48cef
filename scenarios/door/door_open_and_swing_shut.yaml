schema_version: 2
description: >-
  The door is opened and let go, and a spring shuts it. Success A notices only at the last
  frame.
seconds: 3.6
scene: {kind: door, spring: 1.5, friction: 0.1}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  hands: {right: {holds: door, grips_s: [[0.7, 2.4]]}}
premises:
  - {measure: peak, of: door_deg, equals: 60, within: 2}
  - {measure: final, of: door_deg, equals: 0, within: 2}
caught_by: [object_joint, final_position, rest_position]
caught_by_a: [final_position]
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.95}
    - {clause: F7, field: metrics.progress.hold, max: 0.1}
    - {clause: F14, field: metrics.success.outcome.passed, equals: false}
    - {clause: F16, field: metrics.success.success_a.failure_reason, equals: final_position}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.95}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
  artigrasp_v1:
    - {clause: AG3, field: success, equals: true}
    - {clause: AG5, field: metrics.success.task_at_end.failure_reason, equals: articulation}
    - {clause: AG2, field: metrics.success.articulation.passed, equals: false}
  dragmesh2_v1:
    - {clause: DM1, field: success, equals: true}
    - {clause: DM2, field: metrics.stroke.progress, min: 0.5, max: 0.55}
    - {clause: DM4, field: metrics.detachment.detached, equals: false}
