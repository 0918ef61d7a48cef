schema_version: 2
description: >-
  The whole opening comes 0.6 s late. The final window ends at 2.28 s and has its middle at 2.2 s,
  where the minimum-jerk move has covered 73% and 63%.
seconds: 3.6
scene: {kind: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.3}}
  frozen_phases: true
performance:
  motion: {drawer_m: {1.4: 0, 2.8: 0.3}}
premises:
  - {measure: peak, of: drawer_m, until_s: 1.4, max: 0.004}
  - {measure: final, of: drawer_m, equals: 0.3, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.731, within: 0.025}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F24, field: metrics.arrival.late, equals: true}
    - {clause: F24, field: metrics.arrival.delay_seconds, equals: 0.6, within: 0.05}
    - {clause: F14, field: metrics.success.outcome.passed, equals: true}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.632, within: 0.025}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
