schema_version: 2
description: The first drawer opens in 36 frames. The second should open in 16, and stops at 30 %.
scene: {kind: drawer, second: drawer}
reference:
  motion: {drawer_m: {0.8: 0, 2.2: 0.2}, second_drawer_m: {0.8: 0, 1.4: 0.2}}
  hands: {right: {holds: drawer}, left: {holds: second_drawer}}
  frozen_phases: true
performance:
  motion: {second_drawer_m: {0.8: 0, 1.4: 0.06}}
premises:
  - {measure: final, of: drawer_m, equals: 0.2, within: 0.004}
  - {measure: final, of: second_drawer_m, equals: 0.06, within: 0.004}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.785, within: 0.02}
    - {clause: F7, field: metrics.progress.hold, equals: 0.3, within: 0.02}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 0.7, within: 0.03}
    - {clause: F8, field: metrics.object_motion.active_position_mae, equals: 0.035, within: 0.004}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.65, within: 0.02}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
