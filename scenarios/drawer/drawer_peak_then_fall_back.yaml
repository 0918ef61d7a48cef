schema_version: 2
description: >-
  The goal is 24 cm. The drawer peaks at 20 cm and has settled at 18 cm by the end of the phase.
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.24}}
performance:
  motion: {drawer_m: {0.8: 0, 1.72: 0.201, 2.04: 0.179}}
premises:
  - {measure: peak, of: drawer_m, equals: 0.2, within: 0.002}
  - {measure: final, of: drawer_m, equals: 0.18, within: 0.002}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.75, within: 0.01}
    - {clause: F7, field: metrics.progress.hold, equals: 0.75, within: 0.01}
    - {clause: F8, field: metrics.object_motion.displacement, equals: 0.18, within: 0.002}
    - {clause: F8, field: metrics.object_motion.endpoint_error, equals: 0.06, within: 0.002}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: null}
    - {clause: F15, field: success, equals: true}
    - {clause: F15, field: failure_reason, equals: null}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.75, within: 0.01}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
