schema_version: 2
description: >-
  After the opening, the door is pushed back by 30° for 0.9 s and opened again. The mean over the
  movement does not see it.
seconds: 4.2
scene: {kind: door}
reference:
  motion: {door_deg: {0.8: 0, 2.2: 60}}
performance:
  motion: {door_deg: {0.8: 0, 2.2: 60, 2.3: 60, 2.7: 30, 3.2: 30, 3.6: 60}}
premises:
  - {measure: final, of: door_deg, until_s: 3, equals: 30, within: 1}
  - {measure: final, of: door_deg, equals: 60, within: 1}
expect:
  final_metrics_v1:
    - {clause: F5, field: metrics.progress.value, min: 0.97}
    - {clause: F7, field: metrics.progress.hold, min: 0.97}
    - {clause: F8, field: metrics.object_motion.active_position_mae, max: 0.017}
    - {clause: F12, field: metrics.success.success_a.failure_reason, equals: null}
    - {clause: F13, field: metrics.success.success_b.failure_reason, equals: object_joint}
    - {clause: F15, field: success, equals: false}
    - {clause: F15, field: failure_reason, equals: object_joint}
  legacy_contact_actuation_v1:
    - {clause: L1, field: metrics.progress.value, min: 0.97}
    - {clause: L3, field: success, equals: true}
    - {clause: L3, field: failure_reason, equals: null}
