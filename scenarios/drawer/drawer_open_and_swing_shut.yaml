schema_version: 2
description: >-
  The drawer is opened and let go, and a spring shuts it. Success A notices only at the last
  frame. The reference lets go too.
seconds: 3.8
scene: {kind: drawer, spring: 25, friction: 0.1}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
  hands: {right: {holds: drawer, grips_s: [[0.7, 2.4]]}}
premises:
  - {measure: peak, of: drawer_m, equals: 0.3, within: 0.008}
  - {measure: final, of: drawer_m, equals: 0, within: 0.008}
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
