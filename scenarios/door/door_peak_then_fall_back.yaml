schema_version: 2
description: >-
  The goal is 60°. The door peaks at 50° and has settled at 45° by the end of the phase.
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  motion: {door_deg: {0.8: 0, 1.72: 50.2, 2.04: 45.3}}
premises:
  - {measure: peak, of: door_deg, equals: 50, within: 0.6}
  - {measure: final, of: door_deg, equals: 45, within: 0.5}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.75, within: 0.01}
    - {clause: F7, field: metrics.progress.hold, equals: 0.75, within: 0.01}
    - {clause: F8, field: metrics.object_motion.displacement, equals: 0.785, within: 0.009}
    - {clause: F8, field: metrics.object_motion.endpoint_error, equals: 0.262, within: 0.009}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.75, within: 0.01}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
  artigrasp_v1:
    - {clause: AG3, field: success, equals: true}
    - {clause: AG4, field: metrics.hinge.final_error_rad, equals: 0.262, within: 0.03}
  dragmesh2_v1:
    - {clause: DM1, field: success, equals: true}
    - {clause: DM2, field: metrics.stroke.progress, min: 0.5, max: 0.55}
