schema_version: 2
description: The first door opens in 36 frames. The second should open in 16, and stops at 30 %.
scene: {kind: door, second: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 40}, second_door_deg: {0.8: 0, 1.4: 40}}
  hands: {right: {holds: door}, left: {holds: second_door}}
  frozen_phases: true
performance:
  motion: {second_door_deg: {0.8: 0, 1.4: 12}}
premises:
  - {measure: final, of: door_deg, equals: 40, within: 1}
  - {measure: final, of: second_door_deg, equals: 12, within: 1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, equals: 0.785, within: 0.02}
    - {clause: F7, field: metrics.progress.hold, equals: 0.3, within: 0.02}
    - {clause: F8, field: metrics.object_motion.idle_ratio, equals: 0.7, within: 0.03}
    - {clause: F8, field: metrics.object_motion.active_position_mae, equals: 0.122, within: 0.017}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: object_joint}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, equals: 0.65, within: 0.02}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
